

#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cuda/blas.hpp"
#include "cuda/groups.hpp"
#include "cuda/solver.hpp"

namespace lowdim::cuda {
namespace {

using backend::Operand;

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

class Algebra final : public backend::Algebra {
public:
    explicit Algebra(SharedContext context) : context_(std::move(context)) {}

    /// In one piece where it fits the scratch, and else in tiles, so an operand may be larger than the device.
    void multiply_into(const Operand& left, const Operand& right, MatrixView<double> out, double factor,
                       double keep) override {
        const Call call(*context_);
        std::array extents{left.rows(), left.columns(), right.columns()};
        const auto& [height, depth, width] = extents;
        const Index room = std::max<Index>(8 * context_->block_bytes() / Index{sizeof(double)}, 3);
        while (Tiles::staged_elements(left, height, depth) + Tiles::staged_elements(right, depth, width) +
                   Tiles::staged_elements({out}, height, width) >
               room) {
            Index& largest = *std::ranges::max_element(extents);
            largest = backend::divide_up(largest, 2);
        }

        Tiles left_tiles(*context_, left, height, depth);
        Tiles right_tiles(*context_, right, depth, width);
        const bool staged = out.memory == Memory::host;
        const Buffer<double> staging(*context_, staged ? height * width : 0);
        for (Index i = 0; i < out.rows; i += height) {
            for (Index j = 0; j < out.columns; j += width) {
                const MatrixView<double> target = out.slice_rows(i, std::min(height, out.rows - i))
                                                      .slice_columns(j, std::min(width, out.columns - j));
                const MatrixView<double> sum = staged ? staging.view(target.rows, target.columns, width) : target;
                if (staged && keep != 0) context_->copy(target, sum);
                for (Index k = 0; k < left.columns(); k += depth) {
                    const Index terms = std::min(depth, left.columns() - k);
                    blas::multiply(*context_, left_tiles.get(i, sum.rows, k, terms), left.transposed,
                                   right_tiles.get(k, terms, j, sum.columns), right.transposed, sum, factor,
                                   k > 0 ? 1.0 : keep);
                }
                if (staged) context_->copy(sum, target);
            }
        }
        if (!staged) context_->wait();
    }

    backend::Eigensystem decompose(MatrixView<const double> symmetric, backend::Wanted wanted) override {
        const Call call(*context_);
        const auto matrix = std::make_shared<Matrix<double>>(context_->clone(symmetric));
        std::vector<double> values = solver::symmetric_eigen(*context_, *matrix, wanted == backend::Wanted::vectors);
        std::ranges::reverse(values);
        return {std::move(values), [context = context_, matrix](Index count) {
                    const Call later(*context);
                    Matrix<double> last(count, matrix->columns());
                    context->copy(matrix->view().slice_rows(matrix->rows() - count, count), last.view());
                    return backend::last_rows_reversed(last, count);
                }};
    }

    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override {
        const Call call(*context_);
        Matrix<double> inverse = backend::zeros<double>(symmetric.rows, symmetric.rows);
        for (Index i = 0; i < inverse.rows(); ++i) inverse(i, i) = 1;
        Matrix<double> factor = context_->clone(symmetric);
        Matrix<double> sides = context_->clone<double>(inverse);
        if (!solver::solve_positive(*context_, factor, sides)) return std::nullopt;
        context_->copy(sides.view(), inverse.view());
        return inverse;
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Algebra> make_algebra(const SharedContext& context) {
    return std::make_unique<Algebra>(context);
}

}  // namespace lowdim::cuda
