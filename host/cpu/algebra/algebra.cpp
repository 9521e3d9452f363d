#include "backend/formulas/normal.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/algebra/philox.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {

void Cpu::gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) {
    dense::multiply(threads_, left.matrix, left.transposed, right.matrix, right.transposed, out, alpha, beta);
}

Eigensystem Cpu::decompose(MatrixView<const double> symmetric, Wanted wanted) {
    const auto eigen = std::make_shared<lapack::SymmetricEigen>(symmetric, wanted == Wanted::vectors, threads_);
    return {eigen->values(), [eigen](Index count) { return eigen->vectors(count); }};
}

std::optional<Matrix<double>> Cpu::invert(MatrixView<const double> symmetric) { return lapack::invert(symmetric); }

bool Cpu::is_positive_definite(MatrixView<const double> symmetric) { return lapack::cholesky(symmetric).has_value(); }

void Cpu::draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) {
    share_out(out.rows, workers_for(out.rows * out.columns, threads_), [&](int, Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            for (Index column = 0; column < out.columns; column += 4) {
                const auto four = normals_from(philox_words(seed, first_stream + row, column / 4));
                std::copy_n(four.begin(), std::min<Index>(4, out.columns - column), &out(row, column));
            }
        }
    });
}

}  // namespace lowdim::cpu
