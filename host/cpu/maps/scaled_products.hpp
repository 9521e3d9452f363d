// Products with scaled rows that are never stored whole: each tile is scaled in the cache, and multiplied there. An
// empty scaling leaves the rows as they are.
#pragma once

#include "backend/maps.hpp"
#include "cpu/kernels/thin_product.hpp"
#include "cpu/maps/scale_rows.hpp"

namespace lowdim::cpu {

/// The weights, or their transpose, as a right factor.
template <Real T>
Panels<T> panels_of(const backend::Weights& weights, bool transposed);

/// out = the scaled rows · right. On one thread it allocates nothing.
template <Real T>
void multiply_scaled(const ScalingArrays& scaling, const Samples& rows, const Panels<T>& right, MatrixView<T> out,
                     int threads);

/// The most terms that are summed in float32.
inline constexpr Index kLongestSum = 1024;

/// out += weightsᵀ · the scaled rows, with a row of weights for each of those.
template <Real T>
void add_combinations(const ScalingArrays& scaling, const Samples& rows, const Panels<T>& weights,
                      MatrixView<double> out, int threads);

}  // namespace lowdim::cpu
