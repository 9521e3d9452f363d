// cuBLAS on row-major views in device memory. It is column-major, so it sees each view transposed.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::blas {

/// out = left · right + keep · out, with each factor transposed if so flagged.
template <Real T>
void multiply(Context& context, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T keep = 0);

/// Cuts the rows of `x` into equal slices, and puts xᵀx of each into a columns × columns matrix of `out`, one after
/// another. Only what lies on and below the diagonals is sure to be set.
template <Real T>
void sliced_cross_products(Context& context, MatrixView<const T> x, Index slices, T* out);

}  // namespace lowdim::cuda::blas
