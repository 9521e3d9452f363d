#include "core/parallel.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {
namespace {

void multiply_one(const SparseMatrix& a, std::span<const double> vector, std::span<double> out) {
    for (Index row = 0; row < a.rows(); ++row) {
        double sum = 0;
        for (Index at = a.row_starts[row]; at < a.row_starts[row + 1]; ++at)
            sum += a.values[at] * vector[a.columns[at]];
        out[row] = sum;
    }
}

void multiply_one_transposed(const SparseMatrix& a, std::span<const double> vector, std::span<double> out) {
    std::ranges::fill(out, 0.0);
    for (Index row = 0; row < a.rows(); ++row) {
        for (Index at = a.row_starts[row]; at < a.row_starts[row + 1]; ++at)
            out[a.columns[at]] += a.values[at] * vector[row];
    }
}

}  // namespace

void Cpu::multiply_sparse(const SparseMatrix& a, bool transposed, MatrixView<const double> vectors,
                          MatrixView<double> out) {
    share_out(vectors.rows, workers_for(vectors.rows * std::ssize(a.values), threads_),
              [&](int, Index begin, Index end) {
                  for (Index i = begin; i < end; ++i)
                      (transposed ? multiply_one_transposed : multiply_one)(a, vectors.row(i), out.row(i));
              });
}

}  // namespace lowdim::cpu
