// The persistent kernels that train a node with no wait on the host.
//
// Every block keeps its own copy of the optimiser's vectors, and does the same element-wise work on it in the same
// order. So all reach the same scalars and take the same branches without a word between them, and the grid
// synchronises only to share the one large product of a step.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>
#include <array>

#include "cuda/launch.cuh"

namespace lowdim::cuda {

inline constexpr int kTeamThreads = 256;
inline constexpr int kTeamWarps = kTeamThreads / kWarp;

/// x · y, summed by a whole warp.
__device__ inline double warp_dot(const double* x, const double* y, Index size) {
    double sum = 0;
    for (Index i = threadIdx.x % kWarp; i < size; i += kWarp) sum += x[i] * y[i];
    return sum_over_lanes(sum);
}

/// The element-wise half of the team that the optimisers' loops run on: one block.
struct Team {
    Index size;

    __device__ static int warp() { return threadIdx.x / kWarp; }
    __device__ static bool leads_warp() { return threadIdx.x % kWarp == 0; }

    __device__ static void sync_grid() {
        if (gridDim.x == 1) return __syncthreads();
        cooperative_groups::this_grid().sync();
    }

    /// Calls `function(i)` for each i below `count`, on one whole warp of the grid.
    template <class Function>
    __device__ static void share_among_warps(Index count, const Function& function) {
        for (Index i = Index{blockIdx.x} * kTeamWarps + warp(); i < count; i += Index{gridDim.x} * kTeamWarps)
            function(i);
    }

    template <class Function>
    __device__ void for_each(const Function& function) const {
        for (Index i = threadIdx.x; i < size; i += kTeamThreads) function(i);
    }

    /// Copies so many vectors that lie one after another.
    __device__ void copy(const double* from, double* to, int vectors) const {
        for_each([&](Index i) {
            for (int k = 0; k < vectors; ++k) to[k * size + i] = from[k * size + i];
        });
    }

    template <int N, class Function>
    __device__ std::array<double, N> sum(const Function& function) const {
        __shared__ double partials[N][kTeamWarps];
        std::array<double, N> totals{};
        for_each([&](Index i) {
            const std::array<double, N> terms = function(i);
            for (int k = 0; k < N; ++k) totals[k] += terms[k];
        });
        for (int k = 0; k < N; ++k) {
            totals[k] = sum_over_lanes(totals[k]);
            if (leads_warp()) partials[k][warp()] = totals[k];
        }
        __syncthreads();
        for (int k = 0; k < N; ++k) totals[k] = sum_over_lanes(partials[k][threadIdx.x % kTeamWarps], kTeamWarps);
        __syncthreads();
        return totals;
    }
};

/// Where each block keeps its vectors: in shared memory if they fit, and else in its own stretch of `spill`.
struct TeamMemory {
    double* spill;
    Index size;

    __device__ double* own() const {
        extern __shared__ double shared_vectors[];
        return spill != nullptr ? spill + blockIdx.x * size : shared_vectors;
    }
};

/// Launches a kernel whose blocks are all resident at once. A GPU that cannot promise that runs a single block.
template <class Arguments>
class PersistentKernel {
public:
    using Kernel = void (*)(Arguments, TeamMemory);

    PersistentKernel(Context& context, Kernel kernel, Index doubles_per_block, Index useful_blocks)
        : context_(context),
          kernel_(kernel),
          doubles_per_block_(doubles_per_block),
          shared_bytes_(reserve_shared()),
          blocks_(std::clamp<Index>(useful_blocks, 1, most_blocks())),
          spill_(context, shared_bytes_ > 0 ? 0 : blocks_ * doubles_per_block) {}

    Index blocks() const { return blocks_; }

    void launch(Arguments arguments) const {
        TeamMemory memory{spill_.data(), doubles_per_block_};
        void* pointers[] = {&arguments, &memory};
        const void* kernel = reinterpret_cast<const void*>(kernel_);
        if (blocks_ == 1) {
            LOWDIM_CHECKED(cudaLaunchKernel, kernel, 1, kTeamThreads, pointers, shared_bytes_, context_.stream());
        } else {
            LOWDIM_CHECKED(cudaLaunchCooperativeKernel, kernel, blocks_, kTeamThreads, pointers, shared_bytes_,
                           context_.stream());
        }
    }

private:
    /// The bytes of a block's vectors, or 0 if shared memory cannot hold them.
    std::size_t reserve_shared() const {
        cudaFuncAttributes attributes{};
        LOWDIM_CHECKED(cudaFuncGetAttributes, &attributes, kernel_);
        const std::size_t most = context_.card().shared_bytes - attributes.sharedSizeBytes;
        LOWDIM_CHECKED(cudaFuncSetAttribute, kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
        const std::size_t bytes = doubles_per_block_ * sizeof(double);
        return bytes <= most ? bytes : 0;
    }

    Index most_blocks() const {
        if (!context_.card().cooperates) return 1;
        int per_multiprocessor = 0;
        LOWDIM_CHECKED(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &per_multiprocessor, kernel_, kTeamThreads,
                       shared_bytes_);
        const Index resident = Index{per_multiprocessor} * context_.card().multiprocessors;
        const Index affordable = 4 * context_.block_bytes() / (doubles_per_block_ * sizeof(double));
        return std::max<Index>(std::min(resident, affordable), 1);
    }

    Context& context_;
    Kernel kernel_;
    Index doubles_per_block_;
    std::size_t shared_bytes_;
    Index blocks_;
    Buffer<double> spill_;
};

}  // namespace lowdim::cuda
