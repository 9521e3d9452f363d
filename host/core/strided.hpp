#pragma once

#include "core/parallel.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

/// Turns strided values into rows. A strip has no more columns than the cache has ways, so it stays there.
template <Storable From, Storable To>
void convert_strided(const From* from, Strides strides, MatrixView<To> to) {
    constexpr Index kStrip = 8;
    for_each_piece(0, to.rows, 256, [&](Index first, Index count) {
        const auto convert = [&](Index column, auto width) {
            for (Index i = first; i < first + count; ++i) {
                for (Index j = 0; j < width; ++j)
                    to(i, column + j) = static_cast<To>(from[i * strides.row + (column + j) * strides.column]);
            }
        };
        for (Index j = 0; j + kStrip <= to.columns; j += kStrip) convert(j, std::integral_constant<Index, kStrip>());
        convert(to.columns - to.columns % kStrip, to.columns % kStrip);
    });
}

template <Storable T>
void convert_strided(const T* from, Strides strides, MatrixView<T> to, int threads) {
    share_out(to.rows, workers_for(to.rows * to.columns / 4, threads), [&](int, Index begin, Index end) {
        convert_strided(from + begin * strides.row, strides, to.slice_rows(begin, end - begin));
    });
}

}  // namespace lowdim
