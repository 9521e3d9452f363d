#include "core/host_matrix.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/algebra/solver.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/moments/kernels.hpp"

namespace lowdim::cuda {
namespace {

/// Calls `visit(block, first_row)` on consecutive blocks of up to `length` scaled rows.
template <Real P, Real T, class Visit>
void for_each_scaled_block(Context& context, const ScaledRows& z, Index length, const Visit& visit) {
    const Index stride = device_stride<P>(z.samples.columns());
    const Buffer<ColumnScale> scaling(context, z.scaling);
    const Buffer<P> scratch(context, length * stride);
    for_each_block<T>(context, z.samples, length, [&](MatrixView<const T> block, Index first) {
        const MatrixView<P> scaled = scratch.view(block.rows, block.columns, stride);
        scale_rows<T>(context, scaling.data(), Direction::forward, {block}, scaled);
        visit(MatrixView<const P>(scaled), first);
        z.report(first + block.rows, z.samples.rows());
    });
}

/// Calls `visit(panel, first_column)` on consecutive panels of up to `width` scaled columns. The last is padded to that
/// width with zeros.
template <Real P, Real T, class Visit>
void for_each_scaled_panel(Context& context, const ScaledRows& z, Index width, const Visit& visit) {
    Buffer<ColumnScale> scaling(context, width);
    Buffer<P> scratch(context, z.samples.rows() * width);
    const bool in_place = z.samples.memory() == Memory::device && z.samples.is<T>();
    const Buffer<T> staging(context, in_place ? 0 : z.samples.rows() * width);
    for (Index first = 0; first < z.samples.columns(); first += width) {
        const Index count = std::min(width, z.samples.columns() - first);
        const Samples panel = z.samples.slice_columns(first, count);
        const MatrixView<T> staged = staging.view(panel.rows(), count, width);
        if (!in_place) copy_samples(context, panel, staged);
        const MatrixView<const T> stored = in_place ? panel.view<T>() : staged;
        if (count < width) scratch.clear();
        scaling.upload(std::span(z.scaling).subspan(first, count));
        const MatrixView<P> scaled = scratch.view(z.samples.rows(), count, width);
        scale_rows<T>(context, scaling.data(), Direction::forward, {stored}, scaled);
        visit(MatrixView<const P>(scaled), first);
        z.report(first + count, z.samples.columns());
    }
}

/// The columns in a panel of the context's size, at least one and at most all.
Index panel_width(const Context& context, Index rows, Index columns) {
    return std::clamp<Index>(context.block_bytes() / (rows * Index{sizeof(double)}), 1, columns);
}

template <Real T, Real P>
void multiply_by_scatter(Context& context, const ScaledRows& z, MatrixView<const double> vectors,
                         MatrixView<double> out) {
    constexpr Index kLongestSum = 16 * blas::kSliceLength;
    const Index length = std::min(block_rows<P>(context, z.samples.rows(), z.samples.columns()), kLongestSum);
    Matrix<double> total = context.clone(vectors);
    Matrix<P> rounded = context.matrix<P>(out.rows, out.columns);
    Matrix<P> partial = context.matrix<P>(out.rows, out.columns);
    Matrix<P> all_scores = context.matrix<P>(length, out.rows);
    convert<double, P>(context, total, rounded);
    for_each_scaled_block<P, T>(context, z, length, [&](MatrixView<const P> block, Index first) {
        const MatrixView<P> scores = all_scores.view().slice_rows(0, block.rows);
        blas::multiply<P>(context, block, false, rounded, true, scores);
        blas::multiply<P>(context, scores, true, block, false, partial);
        convert<P, double>(context, partial, total, first > 0);
    });
    context.copy(total.view(), out);
}

template <Real T, Real P>
void gram_of(Context& context, const ScaledRows& z, MatrixView<double> out) {
    const Index size = z.samples.rows();
    const Index width = panel_width(context, size, z.samples.columns());
    const Index length = std::min(width, blas::kSliceLength);
    const Index slices = std::clamp<Index>(4 * context.block_bytes() / (size * size * sizeof(P)), 1, width / length);
    const Buffer<P> products(context, slices * size * size);
    const Buffer<double> no_shifts(context, std::vector<double>(size));
    Buffer<double> total(context, size * size);
    total.clear();
    for_each_scaled_panel<P, T>(context, z, slices * length, [&](MatrixView<const P> panel, Index) {
        const Index used = divide_up(panel.columns, length);
        blas::sliced_cross_products(context, panel.slice_columns(0, used * length), true, used, products.data());
        merge_products(context, products.data(), used, 0, no_shifts.data(), total.view(size, size, size));
    });
    context.copy(total.view(size, size, size), out);
}

template <Real T, Real P>
void combinations_of(Context& context, const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    const Index width = panel_width(context, z.samples.rows(), z.samples.columns());
    const Matrix<P> rounded = context.clone<P>(copy_as<P>(weights));
    const Buffer<P> products(context, weights.rows * width);
    const Buffer<double> widened(context, weights.rows * width);

    for_each_scaled_panel<P, T>(context, z, width, [&](MatrixView<const P> panel, Index first) {
        const MatrixView<P> product = products.view(weights.rows, panel.columns, width);
        const MatrixView<double> piece = widened.view(weights.rows, panel.columns, width);
        blas::multiply<P>(context, rounded, false, panel, false, product);
        convert<P, double>(context, product, piece);
        context.copy(piece, out.slice_columns(first, panel.columns));
    });
}

/// The triangle so far and the next stretch of the long side lie side by side, and are reduced to the next triangle.
template <Real T>
void triangle_of(Context& context, const ScaledRows& z, MatrixView<double> out) {
    const Index side = std::min(z.samples.rows(), z.samples.columns());
    const Index stretch = panel_width(context, side, std::max(z.samples.rows(), z.samples.columns()));
    Buffer<double> buffer(context, side * (side + stretch));
    buffer.clear();
    const MatrixView<double> work = buffer.view(side, side + stretch, side + stretch);
    if (z.is_wide()) {
        for_each_scaled_panel<double, T>(context, z, stretch, [&](MatrixView<const double> panel, Index) {
            context.copy(panel, work.slice_columns(side, panel.columns));
            solver::reduce_to_lower(context, work.slice_columns(0, side + panel.columns));
        });
    } else {
        for_each_scaled_block<double, T>(context, z, stretch, [&](MatrixView<const double> block, Index) {
            blas::transpose(context, block, work.slice_columns(side, block.rows));
            solver::reduce_to_lower(context, work.slice_columns(0, side + block.rows));
        });
    }
    context.copy(work.slice_columns(0, side), out);
}

}  // namespace

void Gpu::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const Call call(*context_);
    with_precision(z.samples, z.precision,
                   [&]<Real T, Real P>(T, P) { multiply_by_scatter<T, P>(*context_, z, vectors, out); });
}

void Gpu::gram(const ScaledRows& z, MatrixView<double> out) {
    const Call call(*context_);
    with_precision(z.samples, z.precision, [&]<Real T, Real P>(T, P) { gram_of<T, P>(*context_, z, out); });
}

void Gpu::combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    const Call call(*context_);
    with_precision(z.samples, z.precision,
                   [&]<Real T, Real P>(T, P) { combinations_of<T, P>(*context_, z, weights, out); });
}

void Gpu::triangle(const ScaledRows& z, MatrixView<double> out) {
    const Call call(*context_);
    with_precision(z.samples, z.precision, [&]<Real T>(T, auto) { triangle_of<T>(*context_, z, out); });
}

}  // namespace lowdim::cuda
