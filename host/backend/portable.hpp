#pragma once

/// Marks a formula that the CPU back end and the CUDA kernels both compile.
#ifdef __CUDACC__
#define LOWDIM_PORTABLE __host__ __device__ __forceinline__
#else
#define LOWDIM_PORTABLE inline __attribute__((always_inline))
#endif

#include "lowdim/matrix.hpp"

namespace lowdim::backend {

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace lowdim::backend
