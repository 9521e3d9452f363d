// BLAS and LAPACK with nothing of lowdim's around them: the floors of its times, and the references for its results.
#pragma once

#include "view.hpp"

namespace bench::bare {

/// out = left · right + beta · out, with each factor transposed if so flagged. One row goes to GEMV.
template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T beta = 0);

/// out = alpha · XᵀX + beta · out, or XXᵀ `of_rows`, on and below the diagonal alone.
template <Real T>
void syrk(MatrixView<const T> x, bool of_rows, MatrixView<T> out, T alpha = 1, T beta = 0);

/// Computes XᵀX by one SYRK, for its time alone.
void cross_products(const HostView& x);

/// Every eigenvalue by `dsyevd`, largest first, from what lies on and below the diagonal.
Spectrum syevd(MatrixView<const double> symmetric, bool with_vectors);

}  // namespace bench::bare
