#include "cpu/scale_rows.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "cpu/parallel.hpp"
#include "cpu/vectorized.hpp"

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

/// `source(i)` points to what goes into row i of `out`.
template <Direction Way, Real Out, class Source>
LOWDIM_VECTORIZED bool scale_loop(const ScalingArrays& scaling, Index first_column, Index rows, const Source& source,
                                  MatrixView<Out> out) {
    const double* prescale = scaling.prescale.data() + first_column;
    const double* origin = scaling.origin.data() + first_column;
    const double* offset = scaling.offset.data() + first_column;
    const double* gain = scaling.gain.data() + first_column;
    int found = 0;
    for (Index i = 0; i < rows; ++i) {
        const auto* from = source(i);
        Out* to = &out(i, 0);
        if (i + 2 < rows) prefetch(source(i + 2), out.columns);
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
}

template <Real In, Real Out>
bool scale_rows(const ScalingArrays& scaling, std::span<const In* const> rows, MatrixView<Out> out) {
    const auto source = [=](Index i) { return rows[i]; };
    return scale_loop<Direction::forward>(scaling, 0, std::ssize(rows), source, out);
}

template <Real In, Real Out>
bool scale_tile(const ScalingArrays& scaling, Direction direction, MatrixView<const In> tile, MatrixView<Out> out,
                Index first_column) {
    const auto source = [=](Index i) { return &tile(i, 0); };
    return direction == Direction::forward
               ? scale_loop<Direction::forward>(scaling, first_column, tile.rows, source, out)
               : scale_loop<Direction::backward>(scaling, first_column, tile.rows, source, out);
}

template <Real T>
bool all_finite(MatrixView<const T> tile, int threads) {
    std::atomic<bool> finite = true;
    share_out(tile.rows, workers_for(tile.rows * tile.columns, threads), [&](int, Index begin, Index end) {
        if (!finite_loop(tile.slice_rows(begin, end - begin))) finite = false;
    });
    return finite;
}

template bool scale_rows(const ScalingArrays&, std::span<const float* const>, MatrixView<float>);
template bool scale_rows(const ScalingArrays&, std::span<const float* const>, MatrixView<double>);
template bool scale_rows(const ScalingArrays&, std::span<const double* const>, MatrixView<double>);
template bool scale_tile(const ScalingArrays&, Direction, MatrixView<const float>, MatrixView<float>, Index);
template bool scale_tile(const ScalingArrays&, Direction, MatrixView<const float>, MatrixView<double>, Index);
template bool scale_tile(const ScalingArrays&, Direction, MatrixView<const double>, MatrixView<double>, Index);
template bool all_finite(MatrixView<const float>, int);
template bool all_finite(MatrixView<const double>, int);

}  // namespace lowdim::cpu
