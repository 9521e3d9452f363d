#pragma once

/// Marks a formula that the CPU back end and the CUDA kernels both compile.
#ifdef __CUDACC__
#define LOWDIM_PORTABLE __host__ __device__ __forceinline__
#else
#define LOWDIM_PORTABLE inline __attribute__((always_inline))
#endif

#include "core/arithmetic.hpp"
