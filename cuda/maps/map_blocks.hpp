// The loop of every transform, wherever its input and its output are.
#pragma once

#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {

/// Queues the results of a block. `from` and `to` are in device memory, and so is the flag, which
/// gets a 1 if a value is not finite.
template <Real T>
using BlockMap = std::function<void(MatrixView<const T> from, MatrixView<T> to, int* not_finite)>;

/// Calls `map` on consecutive blocks of `length` rows, and returns whether the flag stayed 0. Results for the host go
/// through two pinned buffers, and each block is copied out of its own while the next is computed.
template <Real T>
bool map_blocks(Context& context, const MapTask& task, Index length, const std::type_identity_t<BlockMap<T>>& map);

}  // namespace lowdim::cuda
