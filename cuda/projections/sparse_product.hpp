#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// Laid out as `Signs` is. Copies share their memory.
struct DeviceSigns {
    Buffer<Index> starts;
    Buffer<SparseEntry> entries;
};

/// The most rows of signs in one product.
inline constexpr Index kMostOutputs = 1 << 20;

/// Queues out = factor · in · signsᵀ. The flag gets a 1 if an input or a result is not finite.
template <Real T>
void multiply_by_signs(Context& context, MatrixView<const T> in, const DeviceSigns& signs, double factor,
                       MatrixView<T> out, int* not_finite);

}  // namespace lowdim::cuda
