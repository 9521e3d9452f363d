#pragma once

#include "backend/backend.hpp"

namespace lowdim::cpu {

using namespace backend;

/// The CPU back end. Each group is in the folder that is named above it.
class Cpu final : public HostBackend {
public:
    explicit Cpu(int threads);

    HostBackend& on_host() override { return *this; }

    // storage/
    void check(const void* data, Memory claimed) override;
    void copy(const Samples& from, const AnyView& to) override;
    Index ample_side() const override;
    Exercise bare_copy(Index bytes) override;
    Exercise bare_gemm(Index side, Dtype dtype) override;

    // algebra/
    void gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) override;
    Eigensystem decompose(MatrixView<const double> symmetric, const Wanted& wanted) override;
    void rescale(MatrixView<const double> lower, std::span<const RescaledLine> lines, MatrixView<double> out) override;
    void cholesky_qr(MatrixView<double> rows, MatrixView<double> gram) override;
    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override;
    void draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) override;
    std::vector<std::uint32_t> random_words(std::uint64_t seed, std::uint64_t stream, Index count) override;
    bool is_positive_definite(MatrixView<const double> symmetric) override;

    // cholesky/
    std::unique_ptr<SparseFactor> analyze(const SymmetricMatrix& m, double most_entries) override;

    // moments/
    std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) override;
    std::optional<Cell> find_non_finite(const Samples& samples) override;

    // products/
    void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    void gram(const ScaledRows& z, MatrixView<double> out) override;
    void combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) override;
    void triangle(const ScaledRows& z, MatrixView<double> out) override;

    // sparse/
    void times_gram(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    std::unique_ptr<RowMap> prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights,
                                               Dtype dtype) override;
    std::unique_ptr<RowMap> prepare_sparse_pair(const SparseBlock& weights,
                                                const std::vector<double>& offsets) override;

    // gaps/
    GapSums expect(const GapTask& task) override;

    // maps/
    std::unique_ptr<RowMap> prepare(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights,
                                    Dtype dtype) override;
    std::vector<double> errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                               const Weights& decoder) override;
    Matrix<double> gather(const ScaledPart& part) override;

    // projections/
    std::unique_ptr<RowMap> gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                     std::optional<Dtype> stored_as) override;
    std::unique_ptr<RowMap> sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) override;
    std::unique_ptr<RowMap> hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) override;
    Matrix<double> gaussian_entries(const RandomMatrix& matrix) override;
    Signs signs(const RandomMatrix& matrix) override;
    std::vector<Index> sign_starts(const RandomMatrix& matrix) override;

    // neighbors/
    std::unique_ptr<PointIndex> index(const Samples& points, const Frame& frame) override;
    void solve_grams(const LocalProblem& problem, MatrixView<double> grams, MatrixView<double> out) override;

    // layout/
    void lay_out(const LayoutTask& task) override;

    // network/
    std::unique_ptr<ConjugateTrainer> conjugate(MatrixView<const double> second_moments) override;
    std::unique_ptr<SgdTrainer> sgd(const ScaledPart& training, Index batch_size) override;

private:
    int threads_;
};

}  // namespace lowdim::cpu
