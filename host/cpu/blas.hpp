// BLAS and LAPACK on row-major views. "Lower" is the triangle on and below the diagonal of such a view.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::blas {

/// Sets how many threads the calls in its scope use.
class Threads {
public:
    explicit Threads(int count);
    ~Threads();
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;

private:
    int openmp_before_;
    int pool_before_ = 0;
};

/// The library's name, and its kernels where it tells.
std::string description();
std::vector<std::string> warnings();

/// out = left · right, each transposed if so flagged.
template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out);

/// The lower triangle of out = xᵀx.
template <Real T>
void cross_products(MatrixView<const T> x, MatrixView<T> out);

/// y = a x, from the lower triangle of a.
void symmetric_times(MatrixView<const double> a, const double* x, double* y);

/// The lower triangle of a −= x yᵀ + y xᵀ.
void subtract_symmetric_pair(MatrixView<double> a, const double* x, const double* y);

/// Gives the eigenvalues, smallest first, and returns the eigenvectors of the last `vectors`, one per row.
/// It overwrites `a`.
Matrix<double> symmetric_eigen(MatrixView<double> a, std::span<double> eigenvalues, Index vectors);

}  // namespace lowdim::cpu::blas
