#pragma once

#include "backend/backend.hpp"

namespace lowdim::backend {

/// The GPUs of one machine, as one back end. Each sweeps its own share of rows that are in host memory, and the host
/// joins what they find. All else is the first card's work, so every method runs as it does on one.
class Cards final : public Backend {
public:
    explicit Cards(std::vector<std::shared_ptr<Backend>> cards);

    // ---- What the cards share out

    Samples hold(const Samples& samples) override;
    std::shared_ptr<const void> mirror(const Samples& samples) override;
    std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) override;
    std::optional<Cell> find_non_finite(const Samples& samples) override;
    void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    void triangle(const ScaledRows& z, MatrixView<double> out) override;
    std::vector<double> errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                               const Weights& decoder) override;
    std::unique_ptr<RowMap> prepare(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights,
                                    Dtype dtype) override;
    std::unique_ptr<RowMap> gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                     std::optional<Dtype> stored_as) override;
    std::unique_ptr<RowMap> sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) override;
    std::unique_ptr<RowMap> hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) override;
    std::unique_ptr<RowMap> prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights,
                                               Dtype dtype) override;
    std::unique_ptr<RowMap> prepare_sparse_pair(const SparseBlock& weights,
                                                const std::vector<double>& offsets) override;
    int cards() const override { return static_cast<int>(cards_.size()); }
    void lend(const std::shared_ptr<Slot>& slot, Until until) override;
    std::optional<std::size_t> take_peak_memory() override;  ///< of the card that held most

    // ---- The first card's

    HostBackend& on_host() override { return first_.on_host(); }
    Memory native() const override { return first_.native(); }
    std::shared_ptr<void> allocate(std::size_t bytes, Owner owner) override { return first_.allocate(bytes, owner); }
    bool has_room_for(std::size_t bytes) const override { return first_.has_room_for(bytes); }
    bool could_hold(std::size_t bytes) const override { return first_.could_hold(bytes); }
    void check(const void* data, Memory claimed) override { first_.check(data, claimed); }
    void copy(const Samples& from, const AnyView& to) override { first_.copy(from, to); }
    void wait() override { first_.wait(); }
    bool finish_queued() override { return first_.finish_queued(); }

    Index ample_side() const override { return first_.ample_side(); }
    Exercise bare_copy(Index bytes) override { return first_.bare_copy(bytes); }
    Exercise bare_gemm(Index side, Dtype dtype) override { return first_.bare_gemm(side, dtype); }
    Exercise bare_upload(Index bytes) override { return first_.bare_upload(bytes); }
    void open_range(const char* name) override { first_.open_range(name); }
    void close_range() override { first_.close_range(); }
    Costs costs(Dtype dtype, Index order) const override { return first_.costs(dtype, order); }

    void gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) override {
        first_.gemm(left, right, out, alpha, beta);
    }
    Eigensystem decompose(MatrixView<const double> symmetric, const Wanted& wanted) override {
        return first_.decompose(symmetric, wanted);
    }
    void rescale(MatrixView<const double> lower, std::span<const RescaledLine> lines, MatrixView<double> out) override {
        first_.rescale(lower, lines, out);
    }
    void cholesky_qr(MatrixView<double> rows, MatrixView<double> gram) override { first_.cholesky_qr(rows, gram); }
    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override {
        return first_.invert(symmetric);
    }
    void draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) override {
        first_.draw_normals(seed, first_stream, out);
    }

    void gram(const ScaledRows& z, MatrixView<double> out) override { first_.gram(z, out); }
    void combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) override {
        first_.combine(z, weights, out);
    }
    void times_gram(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override {
        first_.times_gram(z, vectors, out);
    }
    Samples sparse_on_host(const Samples& samples) override { return first_.sparse_on_host(samples); }
    GapSums expect(const GapTask& task) override { return first_.expect(task); }
    Matrix<double> gather(const ScaledPart& part) override { return first_.gather(part); }

    Matrix<double> gaussian_entries(const RandomMatrix& matrix) override { return first_.gaussian_entries(matrix); }
    Signs signs(const RandomMatrix& matrix) override { return first_.signs(matrix); }
    std::vector<Index> sign_starts(const RandomMatrix& matrix) override { return first_.sign_starts(matrix); }

    void lay_out(const backend::LayoutTask& task) override { first_.lay_out(task); }
    std::unique_ptr<PointIndex> index(const Samples& points, const Frame& frame) override {
        return first_.index(points, frame);
    }
    std::unique_ptr<ConjugateTrainer> conjugate(MatrixView<const double> second_moments) override {
        return first_.conjugate(second_moments);
    }
    std::unique_ptr<SgdTrainer> sgd(const ScaledPart& training, Index batch_size) override {
        return first_.sgd(training, batch_size);
    }

private:
    class Map;

    /// A card's rows.
    struct Share {
        std::size_t card;
        Index first;
        Samples rows;

        /// Passes the first share's progress on as that of all, and ends the others once any has failed.
        std::function<void(double share_done)> report{};
    };

    /// Rows that the cards hold, each its own share.
    struct Mirror {
        Samples rows;
        std::vector<std::shared_ptr<const void>> shares;
    };

    /// None is empty. Rows that the cards hold go to those that hold them.
    std::vector<Share> shares_of(const Samples& samples) const;
    static bool is_all_on_first(const std::vector<Share>& shares) { return shares.size() == 1 && shares[0].card == 0; }

    /// Runs `work` on every share at once, the first on the calling thread.
    static void run(std::vector<Share> shares, const std::function<void(double)>& report,
                    const std::function<void(const Share&)>& work);

    /// The same for the shares of `z`, each of which gets its scaling and precision.
    static void run(const std::vector<Share>& shares, const ScaledRows& z,
                    const std::function<void(std::size_t card, const ScaledRows& own)>& work);

    std::unique_ptr<RowMap> on_each(const std::function<std::unique_ptr<RowMap>(Backend&)>& prepare);

    std::vector<std::shared_ptr<Backend>> cards_;
    Backend& first_;
    std::vector<std::weak_ptr<const Mirror>> mirrors_;
};

}  // namespace lowdim::backend
