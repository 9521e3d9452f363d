// BLAS on row-major views. "Lower" is the triangle on and below the diagonal of such a view.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::blas {

/// Sets how many threads the calls in its scope use. OpenBLAS keeps that number and its threads' buffers in globals, so
/// threaded scopes take turns.
class Threads {
public:
    explicit Threads(int count);
    ~Threads();
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;

private:
    std::unique_lock<std::recursive_mutex> turn_;
    int openmp_before_;
    int pool_before_ = 0;
};

/// The library's name, and its kernels where it tells.
std::string description();
std::vector<std::string> warnings();

/// out = factor · left · right + keep · out, with `left` and `right` transposed if so flagged.
template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T factor = 1, T keep = 0);

/// The lower triangle of out = x xᵀ.
template <Real T>
void row_products(MatrixView<const T> x, MatrixView<T> out);

/// y = a x, from the lower triangle of a.
void symmetric_times(MatrixView<const double> a, const double* x, double* y);

/// The lower triangle of a −= x yᵀ + y xᵀ.
void subtract_symmetric_pair(MatrixView<double> a, const double* x, const double* y);

}  // namespace lowdim::cpu::blas
