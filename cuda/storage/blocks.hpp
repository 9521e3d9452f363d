// How the GPU's sweeps walk over samples, wherever those are.
#pragma once

#include <algorithm>
#include <functional>

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// A row stride in bytes that allows 16-byte loads, unless the padding would be a large part of the row.
constexpr Index device_pitch(Index columns, Element element) {
    return round_up(columns * size_of(element), columns < 32 ? 1 : 16);
}
template <Real T>
constexpr Index device_stride(Index columns) {
    return device_pitch(columns, kElementOf<T>) / Index{sizeof(T)};
}

/// The rows in a block of the context's size, at least one and at most all.
template <Real T>
Index block_rows(const Context& context, Index rows, Index columns) {
    return std::clamp<Index>(context.block_bytes() / (device_stride<T>(columns) * sizeof(T)), 1, rows);
}

/// The rows in a block of a sweep that needs no scratch per element. It takes rows that are already on the device in
/// far longer blocks, so that launches cost next to nothing.
template <Real T>
Index long_block_rows(const Context& context, const Samples& samples) {
    const bool in_place = samples.memory() == Memory::device && samples.is<T>();
    return std::min(block_rows<T>(context, samples.rows(), samples.columns()) * (in_place ? 8 : 1), samples.rows());
}

template <Real T>
using BlockVisitor = std::function<void(MatrixView<const T> block, Index first_row)>;

/// Calls `visit` on consecutive blocks of `length` rows, in device memory. It should queue its work on the context's
/// stream. Rows on the host go through two pinned buffers in their stored type, and each block is uploaded while the
/// one before is worked on.
void for_each_stored_block(Context& context, const Samples& samples, Index length,
                           const std::function<void(const Samples& block, Index first_row)>& visit);

/// Visits each block as rows of `T`, to which the device converts it if need be.
template <Real T>
void for_each_block(Context& context, const Samples& samples, Index length,
                    const std::type_identity_t<BlockVisitor<T>>& visit);

/// Queues a copy of any samples to any memory.
template <Real T>
void copy_samples(Context& context, const Samples& from, MatrixView<T> to);

}  // namespace lowdim::cuda
