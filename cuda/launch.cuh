// For kernels in which a thread or a warp owns one item, and blocks mean nothing.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

inline constexpr int kItemThreads = 256;
inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = ~0U;

inline __device__ Index thread_index() { return Index{blockIdx.x} * kItemThreads + threadIdx.x; }
inline __device__ int lane_index() { return threadIdx.x % kWarp; }

/// Adds up over each group of `lanes` neighbours, and gives all of them the total. The upper half of a group is added
/// to the lower until one is left. The whole warp calls it.
template <Real T>
__device__ T sum_over_lanes(T value, int lanes = kWarp) {
    for (int apart = lanes / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(kAllLanes, value, apart);
    return value;
}

/// Queues at least this many threads on the context's stream.
template <class... Parameters>
void launch(Context& context, const char* name, void (*kernel)(Parameters...), Index threads,
            std::type_identity_t<Parameters>... arguments) {
    kernel<<<divide_up(threads, kItemThreads), kItemThreads, 0, context.stream()>>>(arguments...);
    check_launch(name);
}

}  // namespace lowdim::cuda
