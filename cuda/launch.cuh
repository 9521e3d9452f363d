// Launching kernels, and what those share in which a thread or a warp owns one item.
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

struct Shape {
    /// At least this many threads, for a kernel in which blocks mean nothing.
    Shape(Index threads) : Shape(divide_up(threads, kItemThreads), kItemThreads) {}
    Shape(dim3 blocks, dim3 threads, std::size_t shared = 0) : grid(blocks), block(threads), shared_bytes(shared) {}

    dim3 grid;
    dim3 block;
    std::size_t shared_bytes;
};

/// Queues a kernel on the context's stream.
template <class... Parameters>
void launch(Context& context, const char* name, void (*kernel)(Parameters...), const Shape& shape,
            std::type_identity_t<Parameters>... arguments) {
    kernel<<<shape.grid, shape.block, shape.shared_bytes, context.stream()>>>(arguments...);
    check(cudaGetLastError(), name);
}

}  // namespace lowdim::cuda
