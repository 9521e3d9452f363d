// What transfers through pinned memory need, in either direction.
#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "cuda/context.hpp"

namespace lowdim::cuda {

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

inline Event create_event() {
    return created<cudaEventDestroy>("cudaEventCreate", cudaEventCreateWithFlags, cudaEventDisableTiming);
}

inline bool is_pinned(const void* data) {
    cudaPointerAttributes attributes{};
    LOWDIM_CHECKED(cudaPointerGetAttributes, &attributes, data);
    return attributes.type == cudaMemoryTypeHost;
}

/// One thread cannot copy as fast as the bus, and a few can.
inline int staging_threads() { return std::min(thread_count(), 16); }

inline void copy_on_host(MatrixView<const std::byte> from, MatrixView<std::byte> to) {
    share_out(from.rows, workers_for(from.rows * from.columns / 16, staging_threads()),
              [&](int, Index begin, Index end) {
                  for (Index row = begin; row < end; ++row) std::ranges::copy(from.row(row), to.row(row).begin());
              });
}

}  // namespace lowdim::cuda
