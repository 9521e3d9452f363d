#include "cpu/cholesky/cholesky.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

void multiply_one(const backend::SparseSquare& a, std::span<const double> vector, std::span<double> out) {
    for (Index row = 0; row < a.size(); ++row) {
        double sum = 0;
        for (Index at = a.starts[row]; at < a.starts[row + 1]; ++at) sum += a.values[at] * vector[a.columns[at]];
        out[row] = sum;
    }
}

void multiply_one_transposed(const backend::SparseSquare& a, std::span<const double> vector, std::span<double> out) {
    std::ranges::fill(out, 0.0);
    for (Index row = 0; row < a.size(); ++row) {
        for (Index at = a.starts[row]; at < a.starts[row + 1]; ++at) out[a.columns[at]] += a.values[at] * vector[row];
    }
}

class SparseAlgebra final : public backend::SparseAlgebra {
public:
    explicit SparseAlgebra(int threads) : threads_(threads) {}

    void multiply(const backend::SparseSquare& a, bool transposed, MatrixView<const double> vectors,
                  MatrixView<double> out) override {
        share_out(vectors.rows, workers_for(vectors.rows * std::ssize(a.values), threads_),
                  [&](int, Index begin, Index end) {
                      for (Index i = begin; i < end; ++i)
                          (transposed ? multiply_one_transposed : multiply_one)(a, vectors.row(i), out.row(i));
                  });
    }

    std::unique_ptr<backend::NormalFactor> analyze(const backend::SparseSquare& a) override {
        return analyze_normal_matrix(a);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::SparseAlgebra> make_sparse_algebra(int threads) {
    return std::make_unique<SparseAlgebra>(threads);
}

}  // namespace lowdim::cpu
