#include "core/host_matrix.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/algebra/solver.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/moments/digit_products.hpp"
#include "cuda/moments/kernels.hpp"
#include "cuda/sparse/sweeps.hpp"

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
    const Samples samples = context.mirrored(z.samples);
    const bool in_place = samples.memory() == Memory::device && samples.is<T>();
    const Buffer<T> staging(context, in_place ? 0 : z.samples.rows() * width);
    for (Index first = 0; first < z.samples.columns(); first += width) {
        const Index count = std::min(width, z.samples.columns() - first);
        const Samples panel = samples.slice_columns(first, count);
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
void add_gram_of_digits(Context& context, const ScaledRows& z, int planes, MatrixView<double> total) {
    const Index columns = z.samples.columns();
    const Index width =
        DigitProducts::terms_at_once(context, total.rows, panel_width(context, total.rows, columns), columns);
    DigitProducts digits(context, planes, total.rows, width);
    for_each_scaled_panel<P, T>(context, z, width,
                                [&](MatrixView<const P> panel, Index) { digits.add_rows(panel, total); });
    DigitProducts::finish(context, total);
}

template <Real T, Real P>
void add_gram_of_floats(Context& context, const ScaledRows& z, MatrixView<double> total) {
    const Index size = z.samples.rows();
    const Index width = panel_width(context, size, z.samples.columns());
    const Index length = std::min(width, blas::kSliceLength);
    const Index slices = std::clamp<Index>(4 * context.block_bytes() / (size * size * sizeof(P)), 1, width / length);
    const Buffer<P> products(context, slices * size * size);
    const Buffer<double> no_shifts(context, std::vector<double>(size));
    for_each_scaled_panel<P, T>(context, z, slices * length, [&](MatrixView<const P> panel, Index) {
        const Index used = divide_up(panel.columns, length);
        blas::sliced_cross_products(context, panel.slice_columns(0, used * length), true, used, products.data());
        merge_products(context, products.data(), used, 0, no_shifts.data(), total);
    });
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

// Estimates, from the peak rates and from what launches and waits usually take. No GPU has measured them.
Costs Gpu::costs(Dtype dtype, Index order) const {
    constexpr double kCpuRate = 2e11;
    constexpr Index kLargestOrder = 23'000;  // of cuSOLVER's eigensolver, in some releases
    const Card& card = context_->card();
    const double rate = card.f32_rate() / card.slowdown(dtype);
    const int planes = DigitProducts::planes_for(*context_, element_of(dtype), dtype, order);
    const bool decomposes = order <= kLargestOrder && home_of(order) == Memory::device;
    return {.gram_term = planes > 0 ? 2 * DigitProducts::pairs_of(planes) / card.integer_speedup(dtype) : 1.125,
            .swept_value = 240 / card.slowdown(dtype),
            .sweep = 5e-4 * rate,
            .eigensolver_row = 1.2e-5 * rate,
            .eigensolver_cube = decomposes ? std::max(20.0, 4 * card.f64_slowdown) / card.slowdown(dtype)
                                           : 20 * std::max(rate / kCpuRate, 1.0),
            .sparse_term = HUGE_VAL,
            .sparse_value = 10};
}

void Gpu::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const Call call(*context_);
    if (z.samples.is_sparse()) return sparse::times_scatter(*context_, z, vectors, out);
    with_precision(z.samples, z.precision,
                   [&]<Real T, Real P>(T, P) { multiply_by_scatter<T, P>(*context_, z, vectors, out); });
}

void Gpu::gram(const ScaledRows& z, MatrixView<double> out) {
    const Call call(*context_);
    Matrix<double> total = context_->zeros(out.rows);
    with_precision(z.samples, z.precision, [&]<Real T, Real P>(T, P) {
        const int planes = DigitProducts::planes_for(*context_, kElementOf<T>, kDtypeOf<P>, out.rows);
        planes > 0 ? add_gram_of_digits<T, P>(*context_, z, planes, total)
                   : add_gram_of_floats<T, P>(*context_, z, total);
    });
    context_->copy(total.view(), out);
}

void Gpu::combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    const Call call(*context_);
    if (z.samples.is_sparse()) return sparse::combine(*context_, z, weights, out);
    with_precision(z.samples, z.precision,
                   [&]<Real T, Real P>(T, P) { combinations_of<T, P>(*context_, z, weights, out); });
}

void Gpu::triangle(const ScaledRows& z, MatrixView<double> out) {
    const Call call(*context_);
    with_precision(z.samples, z.precision, [&]<Real T>(T, auto) { triangle_of<T>(*context_, z, out); });
}

}  // namespace lowdim::cuda
