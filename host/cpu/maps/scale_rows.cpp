#include "cpu/maps/scale_rows.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

using backend::Direction;

template <Real T>
LOWDIM_PORTABLE int not_finite(T value) {
    return static_cast<int>(!(std::abs(value) <= std::numeric_limits<T>::max()));
}

/// The processor finds a long row's pattern by itself, but a short piece of one is over before it has.
template <Real T>
LOWDIM_PORTABLE void prefetch(const T* row, Index columns) {
    constexpr Index kLine = 64 / sizeof(T);
    for (Index j = 0; j < std::min(columns, 64 * kLine); j += kLine) __builtin_prefetch(row + j);
}

/// Row i of `out` comes from row `picked[i]`, or from row i if that is null.
template <Direction Way, Real In, Real Out>
LOWDIM_VECTORIZED bool scale_loop(const ScalingArrays& scaling, Index first_column, MatrixView<const In> in,
                                  const Index* picked, MatrixView<Out> out) {
    const auto source = [&](Index i) { return &in(picked != nullptr ? picked[i] : i, 0); };
    const double* prescale = scaling.prescale.data() + first_column;
    const double* origin = scaling.origin.data() + first_column;
    const double* offset = scaling.offset.data() + first_column;
    const double* gain = scaling.gain.data() + first_column;
    int found = 0;
    for (Index i = 0; i < out.rows; ++i) {
        const In* from = source(i);
        Out* to = &out(i, 0);
        if (i + 2 < out.rows) prefetch(source(i + 2), out.columns);
#pragma omp simd reduction(| : found)
        for (Index j = 0; j < out.columns; ++j) {
            const auto value =
                static_cast<Out>(backend::scaled<Way>(from[j], prescale[j], origin[j], offset[j], gain[j]));
            found |= not_finite(value);
            to[j] = value;
        }
    }
    return found == 0;
}

LOWDIM_VECTORIZED void narrow_loop(const ScalingArrays& scaling, Index first_column, MatrixView<const float> in,
                                   MatrixView<float> out) {
    const float* high = scaling.narrow.high.data() + first_column;
    const float* low = scaling.narrow.low.data() + first_column;
    const float* gain = scaling.narrow.gain.data() + first_column;
    for (Index i = 0; i < out.rows; ++i) {
        const float* from = &in(i, 0);
        float* to = &out(i, 0);
#pragma omp simd
        for (Index j = 0; j < out.columns; ++j) to[j] = ((from[j] - high[j]) - low[j]) * gain[j];
    }
}

/// Whether scaling in float32 overflows only where the result would, and loses no digit of a result that is of the
/// column's usual size.
bool suits_float32(const backend::ColumnScale& column) {
    const double gain = std::abs(column.gain);
    return column.prescale == 1 && std::abs(column.origin + column.offset) < 0x1p60 &&
           (gain == 0 || (gain > 0x1p-60 && gain < 0x1p60));
}

template <Real T>
LOWDIM_VECTORIZED bool finite_loop(MatrixView<const T> tile) {
    int found = 0;
    for (Index i = 0; i < tile.rows; ++i) {
        const T* row = &tile(i, 0);
#pragma omp simd reduction(| : found)
        for (Index j = 0; j < tile.columns; ++j) found |= not_finite(row[j]);
    }
    return found == 0;
}

}  // namespace

ScalingArrays::ScalingArrays(const backend::Scaling& scaling) {
    for (const backend::ColumnScale& column : scaling) {
        prescale.push_back(column.prescale);
        origin.push_back(column.origin);
        offset.push_back(column.offset);
        gain.push_back(column.gain);
    }
    if (!std::ranges::all_of(scaling, suits_float32)) return;
    for (const backend::ColumnScale& column : scaling) {
        narrow.high.push_back(static_cast<float>(column.origin + column.offset));
        narrow.low.push_back(static_cast<float>((column.origin - narrow.high.back()) + column.offset));
        narrow.gain.push_back(static_cast<float>(column.gain));
    }
}

template <Real P>
bool scale_tile(const ScalingArrays& scaling, Direction direction, const Samples& tile, MatrixView<P> out,
                Index first_column) {
    if (direction == Direction::forward && tile.is<float>())
        return scale_loop<Direction::forward>(scaling, first_column, tile.view<float>(), nullptr, out);
    if (!tile.is<P>()) tile.read(out);
    const MatrixView<const P> in = tile.is<P>() ? tile.view<P>() : out;
    return direction == Direction::forward ? scale_loop<Direction::forward>(scaling, first_column, in, nullptr, out)
                                           : scale_loop<Direction::backward>(scaling, first_column, in, nullptr, out);
}

template <Real P>
void scale_factor(const ScalingArrays& scaling, const Samples& tile, MatrixView<P> out, Index first_column) {
    if (scaling.empty()) return tile.read(out);
    if constexpr (std::same_as<P, float>) {
        if (!scaling.narrow.gain.empty()) {
            if (!tile.is<float>()) tile.read(out);
            return narrow_loop(scaling, first_column, tile.is<float>() ? tile.view<float>() : out, out);
        }
    }
    scale_tile(scaling, Direction::forward, tile, out, first_column);
}

template <Real P>
void scale_panel(const ScalingArrays& scaling, const Samples& rows, Index first_column, MatrixView<P> out,
                 int threads) {
    share_out(out.rows, workers_for(out.rows * out.columns, threads), [&](int, Index begin, Index end) {
        scale_factor(scaling, rows.slice_rows(begin, end - begin).slice_columns(first_column, out.columns),
                     out.slice_rows(begin, end - begin), first_column);
    });
}

template <Real P>
void scale_rows(const ScalingArrays& scaling, const Samples& block, std::span<const Index> rows, MatrixView<P> out) {
    if (block.is<float>()) {
        scale_loop<Direction::forward>(scaling, 0, block.view<float>(), rows.data(), out);
    } else if (block.is<P>()) {
        scale_loop<Direction::forward>(scaling, 0, block.view<P>(), rows.data(), out);
    } else {
        for (Index i = 0; i < out.rows; ++i)
            scale_tile(scaling, Direction::forward, block.slice_rows(rows[i], 1), out.slice_rows(i, 1), 0);
    }
}

template <Real T>
bool all_finite(MatrixView<const T> tile, int threads) {
    std::atomic<bool> finite = true;
    share_out(tile.rows, workers_for(tile.rows * tile.columns, threads), [&](int, Index begin, Index end) {
        if (!finite_loop(tile.slice_rows(begin, end - begin))) finite = false;
    });
    return finite;
}

template bool scale_tile(const ScalingArrays&, Direction, const Samples&, MatrixView<float>, Index);
template void scale_rows(const ScalingArrays&, const Samples&, std::span<const Index>, MatrixView<float>);
template bool scale_tile(const ScalingArrays&, Direction, const Samples&, MatrixView<double>, Index);
template void scale_rows(const ScalingArrays&, const Samples&, std::span<const Index>, MatrixView<double>);
template void scale_factor(const ScalingArrays&, const Samples&, MatrixView<float>, Index);
template void scale_panel(const ScalingArrays&, const Samples&, Index, MatrixView<float>, int);
template void scale_factor(const ScalingArrays&, const Samples&, MatrixView<double>, Index);
template void scale_panel(const ScalingArrays&, const Samples&, Index, MatrixView<double>, int);
template bool all_finite(MatrixView<const float>, int);
template bool all_finite(MatrixView<const double>, int);

}  // namespace lowdim::cpu
