// How the GPU's sweeps walk over samples, wherever those are.
#pragma once

#include <algorithm>
#include <functional>

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// A row stride that allows 16-byte loads, unless the padding would be a large part of the row.
template <Real T>
constexpr Index device_stride(Index columns) {
    return columns < 32 ? columns : backend::round_up(columns, 16 / sizeof(T));
}

/// The rows in a block of the context's size, at least one and at most all.
template <Real T>
Index block_rows(const Context& context, Index rows, Index columns) {
    return std::clamp<Index>(context.block_bytes() / (device_stride<T>(columns) * sizeof(T)), 1, rows);
}

/// The same for a sweep that needs no scratch per element. It takes rows that are already on the device in far longer
/// blocks, so that launches cost next to nothing.
template <Real T>
Index long_block_rows(const Context& context, MatrixView<const T> rows) {
    return std::min(block_rows<T>(context, rows.rows, rows.columns) * (rows.memory == Memory::device ? 8 : 1),
                    rows.rows);
}

template <Real T>
using BlockVisitor = std::function<void(MatrixView<const T> block, Index first_row)>;

/// Calls `visit` on consecutive blocks of `length` rows, in device memory. It should queue its work on the context's
/// stream. Rows on the host go through two pinned buffers, and each block is uploaded while the one before is worked
/// on.
template <Real T>
void for_each_block(Context& context, const backend::Rows<T>& rows, Index length,
                    const std::type_identity_t<BlockVisitor<T>>& visit);

}  // namespace lowdim::cuda
