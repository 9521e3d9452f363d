// How the CPU's sweeps walk over samples.
#pragma once

#include "backend/backend.hpp"
#include "core/strided.hpp"

namespace lowdim::cpu {

/// The rows in a block. One that is swept `in_place` is only short enough for progress to show.
inline Index block_rows(const Samples& samples, bool in_place) {
    const Index copied = std::clamp(2040 * samples.columns(), Index{1} << 19, Index{1} << 22);
    return std::max<Index>((in_place ? Index{1} << 26 : copied) / samples.columns(), 1);
}

/// Calls `visit(block, first_row)` on consecutive blocks in memory, of their stored type and layout.
inline void for_each_slice(const Samples& samples, const std::function<void(const Samples&, Index)>& visit) {
    const Index length = block_rows(samples, !samples.is_source());
    if (samples.is_source()) return for_each_block(samples, length, visit);
    for (Index first = 0; first < samples.rows(); first += length)
        visit(samples.slice_rows(first, std::min(length, samples.rows() - first)), first);
}

/// Calls `visit(block, first_row)` on consecutive blocks as rows of `T`. Bytes are never converted, but only
/// rearranged.
template <Storable T, class Visit>
void for_each_block_of(const Samples& samples, const Visit& visit, int threads) {
    const Index length = std::min(block_rows(samples, samples.is<T>()), samples.rows());
    if constexpr (Real<T>) {
        for_each_block<T>(samples, std::max<Index>(length, 1), visit, threads);
    } else {
        std::vector<T> buffer(samples.is<T>() ? 0 : length * samples.columns());
        for (Index first = 0; first < samples.rows(); first += length) {
            const Samples block = samples.slice_rows(first, std::min(length, samples.rows() - first));
            const MatrixView<T> rows{buffer.data(), block.rows(), block.columns()};
            if (!samples.is<T>()) convert_strided(static_cast<const T*>(block.data()), block.strides(), rows, threads);
            visit(samples.is<T>() ? block.view<T>() : rows, first);
        }
    }
}

/// The rows of a block that are in the part.
inline std::vector<Index> rows_in(const backend::ScaledPart& part, Index first, Index count) {
    std::vector<Index> picked;
    for (Index row = 0; row < count; ++row) {
        if (part.partition.part_of(first + row) == part.part) picked.push_back(row);
    }
    return picked;
}

}  // namespace lowdim::cpu
