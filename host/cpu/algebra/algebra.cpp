#include "backend/formulas/normal.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/algebra/philox.hpp"
#include "cpu/algebra/symmetric_eigen.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {

void Cpu::gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) {
    dense::multiply(threads_, left.matrix, left.transposed, right.matrix, right.transposed, out, alpha, beta);
}

Eigensystem Cpu::decompose(MatrixView<const double> symmetric, const Wanted& wanted) {
    const auto eigen = std::make_shared<SymmetricEigen>(symmetric, wanted, threads_);
    return {eigen->values(), [eigen](Index count) { return eigen->vectors(count); }};
}

void Cpu::rescale(MatrixView<const double> lower, std::span<const RescaledLine> lines, MatrixView<double> out) {
    for (Index i = 0; i < out.rows; ++i) {
        for (Index j = 0; j <= i; ++j)
            out(i, j) = out(j, i) = rescaled(lower(lines[i].from, lines[j].from), lines[i], lines[j]);
    }
}

void Cpu::cholesky_qr(MatrixView<double> rows, MatrixView<double> gram) { lapack::cholesky_qr(rows, gram, threads_); }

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

std::vector<std::uint32_t> Cpu::random_words(std::uint64_t seed, std::uint64_t stream, Index count) {
    std::vector<std::uint32_t> words(count);
    for (Index first = 0; first < count; first += 4)
        std::copy_n(philox_words(seed, stream, first / 4).begin(), std::min<Index>(4, count - first), &words[first]);
    return words;
}

}  // namespace lowdim::cpu
