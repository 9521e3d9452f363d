// Serial BLAS on row-major views. "Lower" is the triangle on and below the diagonal of such a view.
#pragma once

#include <string>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::blas {

/// Keeps BLAS and LAPACK to the calling thread while it lasts. threads.hpp says why.
class Serial {
public:
    Serial();
    ~Serial();
    Serial(const Serial&) = delete;
    Serial& operator=(const Serial&) = delete;

private:
    int openmp_before_;
};

/// An extent as BLAS and LAPACK take it. Throws if it needs more than 32 bits.
int extent(Index value);

/// The library's name, and its kernels where it tells.
std::string description();

/// out = alpha · left · right + beta · out, with `left` and `right` transposed if so flagged.
template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T alpha = 1, T beta = 0);

/// The lower triangle of out = x xᵀ.
template <Real T>
void row_products(MatrixView<const T> x, MatrixView<T> out);

/// x = L⁻¹ x, or L⁻ᵀ x, for the lower triangle L.
void solve_lower(MatrixView<const double> lower, MatrixView<double> x, bool transposed = false);

/// x = x L⁻ᵀ
void divide_by_upper(MatrixView<double> x, MatrixView<const double> lower);

/// The lower triangle of a −= x yᵀ + y xᵀ.
void subtract_symmetric_pair(MatrixView<double> a, const double* x, const double* y);

}  // namespace lowdim::cpu::blas
