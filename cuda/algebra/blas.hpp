// cuBLAS on row-major views in device memory. It is column-major, so it sees each view transposed.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::blas {

/// out = alpha · left · right + beta · out, with `left` and `right` transposed if so flagged.
template <Real T>
void multiply(Context& context, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T alpha = 1, T beta = 0);

/// out = left · rightᵀ. With `tf32`, tensor cores may first cut each factor to ten bits after its leading one.
void row_products(Context& context, MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> out,
                  bool tf32);
inline constexpr double kTf32Error = 0x1p-10;

/// out = left · rightᵀ, exactly. Every extent, stride and address is a multiple of 16.
void row_products(Context& context, MatrixView<const std::int8_t> left, MatrixView<const std::int8_t> right,
                  MatrixView<int> out);

/// Whether this release of cuBLAS can be trusted with that.
bool multiplies_integers();

/// x = L⁻¹ x, for the lower triangle L.
void solve_lower(Context& context, MatrixView<const double> lower, MatrixView<double> x);

/// Cuts `x` into matrices of `height` rows, and puts x xᵀ of each into `out`, one after another.
void stacked_row_products(Context& context, MatrixView<const double> x, Index height, double* out);

/// out = xᵀ
void transpose(Context& context, MatrixView<const double> x, MatrixView<double> out);

/// The most terms that are summed in float32. A GPU adds them one after another, and this many keep the error under
/// 1e-5 even for columns of two values.
inline constexpr Index kSliceLength = 512;

/// Cuts the rows of `x` into equal slices, and puts xᵀx of each into a square matrix of `out`, one after another. For
/// the products `of_rows`, it cuts the columns and gives x xᵀ. Only what lies on and below the diagonals is sure to be
/// set.
template <Real T>
void sliced_cross_products(Context& context, MatrixView<const T> x, bool of_rows, Index slices, T* out);

}  // namespace lowdim::cuda::blas
