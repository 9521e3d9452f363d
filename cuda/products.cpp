#include "backend/host_matrix.hpp"
#include "cuda/blas.hpp"
#include "cuda/elementwise.hpp"
#include "cuda/groups.hpp"
#include "cuda/moments_kernels.hpp"
#include "cuda/scale_rows.hpp"
#include "cuda/solver.hpp"

namespace lowdim::cuda {
namespace {

using backend::Direction;
using backend::Rows;
using backend::ScaledRows;

/// Calls `visit(block, first_row)` on consecutive blocks of up to `length` scaled rows.
template <Real P, Real T, class Visit>
void for_each_scaled_block(Context& context, const Rows<T>& rows, const ScaledRows& z, Index length,
                           const Visit& visit) {
    const Index stride = device_stride<P>(rows.view.columns);
    const Buffer<backend::ColumnScale> scaling(context, z.scaling);
    const Buffer<P> scratch(context, length * stride);
    for_each_block(context, rows, length, [&](MatrixView<const T> block, Index first) {
        const MatrixView<P> scaled = scratch.view(block.rows, block.columns, stride);
        scale_rows<T>(context, scaling.data(), Direction::forward, {block}, scaled);
        visit(MatrixView<const P>(scaled), first);
        z.report(first + block.rows, rows.view.rows);
    });
}

/// Calls `visit(panel, first_column)` on consecutive panels of up to `width` scaled columns. The last is padded to that
/// width with zeros.
template <Real P, Real T, class Visit>
void for_each_scaled_panel(Context& context, MatrixView<const T> rows, const ScaledRows& z, Index width,
                           const Visit& visit) {
    Buffer<backend::ColumnScale> scaling(context, width);
    Buffer<P> scratch(context, rows.rows * width);
    const Buffer<T> staging(context, rows.memory == Memory::host ? rows.rows * width : 0);
    for (Index first = 0; first < rows.columns; first += width) {
        const Index count = std::min(width, rows.columns - first);
        MatrixView<const T> stored = rows.slice_columns(first, count);
        if (stored.memory == Memory::host) {
            context.copy(stored, staging.view(rows.rows, count, width));
            stored = staging.view(rows.rows, count, width);
        }
        if (count < width) scratch.clear();
        scaling.upload(std::span(z.scaling).subspan(first, count));
        const MatrixView<P> scaled = scratch.view(rows.rows, count, width);
        scale_rows<T>(context, scaling.data(), Direction::forward, {stored}, scaled);
        visit(MatrixView<const P>(scaled), first);
        z.report(first + count, rows.columns);
    }
}

/// The columns in a panel of the context's size, at least one and at most all.
Index panel_width(const Context& context, Index rows, Index columns) {
    return std::clamp<Index>(context.block_bytes() / (rows * Index{sizeof(double)}), 1, columns);
}

template <Real T, Real P>
void multiply_by_scatter(Context& context, const Rows<T>& rows, const ScaledRows& z, MatrixView<const double> vectors,
                         MatrixView<double> out) {
    constexpr Index kLongestSum = 16 * blas::kSliceLength;
    const Index length = std::min(block_rows<P>(context, rows.view.rows, rows.view.columns), kLongestSum);
    Matrix<double> total = context.clone(vectors);
    Matrix<P> rounded = context.matrix<P>(out.rows, out.columns);
    Matrix<P> partial = context.matrix<P>(out.rows, out.columns);
    Matrix<P> all_scores = context.matrix<P>(length, out.rows);
    convert<double, P>(context, total, rounded);
    for_each_scaled_block<P>(context, rows, z, length, [&](MatrixView<const P> block, Index first) {
        const MatrixView<P> scores = all_scores.view().slice_rows(0, block.rows);
        blas::multiply<P>(context, block, false, rounded, true, scores);
        blas::multiply<P>(context, scores, true, block, false, partial);
        convert<P, double>(context, partial, total, first > 0);
    });
    context.copy(total.view(), out);
    context.wait();
}

template <Real T, Real P>
Matrix<double> gram_of(Context& context, MatrixView<const T> rows, const ScaledRows& z) {
    const Index size = rows.rows;
    const Index width = panel_width(context, size, rows.columns);
    const Index length = std::min(width, blas::kSliceLength);
    const Index slices = std::clamp<Index>(4 * context.block_bytes() / (size * size * sizeof(P)), 1, width / length);
    const Buffer<P> products(context, slices * size * size);
    const Buffer<double> no_shifts(context, std::vector<double>(size));
    Buffer<double> total(context, size * size);
    total.clear();
    for_each_scaled_panel<P>(context, rows, z, slices * length, [&](MatrixView<const P> panel, Index) {
        const Index used = backend::divide_up(panel.columns, length);
        blas::sliced_cross_products(context, panel.slice_columns(0, used * length), true, used, products.data());
        merge_products(context, products.data(), used, 0, no_shifts.data(), total.view(size, size, size));
    });
    Matrix<double> gram(size, size);
    context.copy(total.view(size, size, size), gram.view());
    return gram;
}

template <Real T, Real P>
Matrix<double> combinations_of(Context& context, MatrixView<const T> rows, const ScaledRows& z,
                               MatrixView<const double> weights) {
    const Index width = panel_width(context, rows.rows, rows.columns);
    const Matrix<P> rounded = context.clone<P>(backend::copy_as<P>(weights));
    const Buffer<P> products(context, weights.rows * width);
    const Buffer<double> widened(context, weights.rows * width);
    Matrix<double> result(weights.rows, rows.columns);
    for_each_scaled_panel<P>(context, rows, z, width, [&](MatrixView<const P> panel, Index first) {
        const MatrixView<P> product = products.view(weights.rows, panel.columns, width);
        const MatrixView<double> piece = widened.view(weights.rows, panel.columns, width);
        blas::multiply<P>(context, rounded, false, panel, false, product);
        convert<P, double>(context, product, piece);
        context.copy(piece, result.view().slice_columns(first, panel.columns));
    });
    return result;
}

/// The triangle so far and the next stretch of the long side lie side by side, and are reduced to the next triangle.
template <Real T>
Matrix<double> triangle_of(Context& context, const Rows<T>& rows, const ScaledRows& z) {
    const Index side = std::min(rows.view.rows, rows.view.columns);
    const Index stretch = panel_width(context, side, std::max(rows.view.rows, rows.view.columns));
    Buffer<double> buffer(context, side * (side + stretch));
    buffer.clear();
    const MatrixView<double> work = buffer.view(side, side + stretch, side + stretch);
    if (z.is_wide()) {
        for_each_scaled_panel<double>(context, rows.view, z, stretch, [&](MatrixView<const double> panel, Index) {
            context.copy(panel, work.slice_columns(side, panel.columns));
            solver::reduce_to_lower(context, work.slice_columns(0, side + panel.columns));
        });
    } else {
        for_each_scaled_block<double>(context, rows, z, stretch, [&](MatrixView<const double> block, Index) {
            blas::transpose(context, block, work.slice_columns(side, block.rows));
            solver::reduce_to_lower(context, work.slice_columns(0, side + block.rows));
        });
    }
    Matrix<double> triangle(side, side);
    context.copy(work.slice_columns(0, side), triangle.view());
    return triangle;
}

class Products final : public backend::Products {
public:
    explicit Products(SharedContext context) : context_(std::move(context)) {}

    void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override {
        const Call call(*context_);
        backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            multiply_by_scatter<T, P>(*context_, rows, z, vectors, out);
        });
    }

    Matrix<double> gram(const ScaledRows& z) override {
        const Call call(*context_);
        return backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            return gram_of<T, P>(*context_, rows.view, z);
        });
    }

    Matrix<double> combine(const ScaledRows& z, MatrixView<const double> weights) override {
        const Call call(*context_);
        return backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            return combinations_of<T, P>(*context_, rows.view, z, weights);
        });
    }

    Matrix<double> triangle(const ScaledRows& z) override {
        const Call call(*context_);
        return z.samples.visit([&](const auto& rows) { return triangle_of(*context_, rows, z); });
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Products> make_products(const SharedContext& context) {
    return std::make_unique<Products>(context);
}

}  // namespace lowdim::cuda
