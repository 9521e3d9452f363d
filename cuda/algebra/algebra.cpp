#include <algorithm>

#include "core/host_matrix.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/algebra/solver.hpp"
#include "cuda/gpu.hpp"

namespace lowdim::cuda {
namespace {

/// Gives tiles of an operand in device memory: in place if it is there, and else through a buffer.
class Tiles {
public:
    Tiles(Context& context, const Operand& operand, Index rows, Index columns)
        : context_(context), operand_(operand), buffer_(context, staged_elements(operand, rows, columns)) {}

    static Index staged_elements(const Operand& operand, Index rows, Index columns) {
        return operand.matrix.memory == Memory::host ? rows * columns : 0;
    }

    /// The tile is chosen as the product sees the operand, and returned as it is stored.
    MatrixView<const double> get(Index row, Index rows, Index column, Index columns) {
        const MatrixView<const double> tile =
            operand_.transposed ? operand_.matrix.slice_rows(column, columns).slice_columns(row, rows)
                                : operand_.matrix.slice_rows(row, rows).slice_columns(column, columns);
        if (tile.memory == Memory::device) return tile;
        const MatrixView<double> staged = buffer_.view(tile.rows, tile.columns, tile.columns);
        context_.copy(tile, staged);
        return staged;
    }

private:
    Context& context_;
    Operand operand_;
    Buffer<double> buffer_;
};

/// The matrix in host memory: itself, or a copy that `storage` then holds.
MatrixView<const double> for_host(Context& context, MatrixView<const double> matrix, Matrix<double>& storage) {
    if (matrix.memory == Memory::host) return matrix;
    storage = {matrix.rows, matrix.columns};
    context.copy(matrix, storage.view());
    return storage;
}

}  // namespace

// In one piece where it fits the scratch, and else in tiles, so an operand may be larger than the device.
void Gpu::gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) {
    // A small product of host matrices takes the CPU less time than a round trip.
    constexpr Index kMostTerms = 1 << 19;
    const bool on_host = std::max({left.matrix.memory, right.matrix.memory, out.memory}) == Memory::host;
    if (on_host && out.rows * out.columns <= kMostTerms / left.columns())
        return cpu_->gemm(left, right, out, alpha, beta);

    const Call call(*context_);
    std::array extents{left.rows(), left.columns(), right.columns()};
    const auto& [height, depth, width] = extents;
    const Index room = std::max<Index>(8 * context_->block_bytes() / Index{sizeof(double)}, 3);
    while (Tiles::staged_elements(left, height, depth) + Tiles::staged_elements(right, depth, width) +
               Tiles::staged_elements({out}, height, width) >
           room) {
        Index& largest = *std::ranges::max_element(extents);
        largest = divide_up(largest, 2);
    }

    Tiles left_tiles(*context_, left, height, depth);
    Tiles right_tiles(*context_, right, depth, width);
    const bool staged = out.memory == Memory::host;
    const Buffer<double> staging(*context_, staged ? height * width : 0);
    for (Index i = 0; i < out.rows; i += height) {
        for (Index j = 0; j < out.columns; j += width) {
            const MatrixView<double> target =
                out.slice_rows(i, std::min(height, out.rows - i)).slice_columns(j, std::min(width, out.columns - j));
            const MatrixView<double> sum = staged ? staging.view(target.rows, target.columns, width) : target;
            if (staged && beta != 0) context_->copy(target, sum);
            for (Index k = 0; k < left.columns(); k += depth) {
                const Index terms = std::min(depth, left.columns() - k);
                blas::multiply(*context_, left_tiles.get(i, sum.rows, k, terms), left.transposed,
                               right_tiles.get(k, terms, j, sum.columns), right.transposed, sum, alpha,
                               k > 0 ? 1.0 : beta);
            }
            if (staged) context_->copy(sum, target);
        }
    }
}

Eigensystem Gpu::decompose(MatrixView<const double> symmetric, const Wanted& wanted) {
    const Call call(*context_);
    if (std::optional<Eigensystem> found = solver::symmetric_eigen(context_, symmetric, wanted))
        return *std::move(found);
    Matrix<double> storage;
    return cpu_->decompose(for_host(*context_, symmetric, storage), wanted);
}

void Gpu::rescale(MatrixView<const double> lower, std::span<const RescaledLine> lines, MatrixView<double> out) {
    const Call call(*context_);
    Matrix<double> storage;
    if (out.memory == Memory::host) return cpu_->rescale(for_host(*context_, lower, storage), lines, out);
    if (lower.memory == Memory::host) lower = storage = context_->clone(lower);
    rescale_lines(*context_, lower, Buffer<RescaledLine>(*context_, lines).data(), out);
}

void Gpu::cholesky_qr(MatrixView<double> rows, MatrixView<double> gram) {
    if (rows.memory == Memory::host) return cpu_->cholesky_qr(rows, gram);
    const Call call(*context_);
    Matrix<double> lower = context_->matrix<double>(rows.rows, rows.rows);
    blas::multiply<double>(*context_, rows, false, rows, true, lower);
    context_->copy(lower.view(), gram);
    solver::cholesky(*context_, lower);
    blas::solve_lower(*context_, lower, rows);
}

std::optional<Matrix<double>> Gpu::invert(MatrixView<const double> symmetric) {
    const Index order = symmetric.rows;
    if (!could_hold(4 * sizeof(double) * order * order)) return cpu_->invert(symmetric);
    const Call call(*context_);
    Matrix<double> lower = context_->clone(symmetric);
    const Buffer<int> failure = solver::cholesky(*context_, lower);

    Matrix<double> sides = context_->zeros(order);
    const std::vector ones(order, 1.0);
    context_->copy(MatrixView<const double>{ones.data(), order, 1}, diagonal_of(sides));
    solver::solve_factored(*context_, lower, sides);
    Matrix<double> inverse(order, order);
    context_->queue_copy(sides.view(), inverse.view());
    return failure.front() == 0 ? std::optional(std::move(inverse)) : std::nullopt;
}

}  // namespace lowdim::cuda
