#pragma once

/// Compiles a loop for each level of x86-64, and lets the loader pick the best that the processor has.
#if defined(__x86_64__) && !defined(__clang__)
#define LOWDIM_VECTORIZED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define LOWDIM_VECTORIZED
#endif
