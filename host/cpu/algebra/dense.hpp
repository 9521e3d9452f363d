// Dense products on several threads, each of which calls serial BLAS on a fixed part of the result.
#pragma once

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::dense {

/// `blas::multiply`, shared among threads.
template <Real T>
void multiply(int threads, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T alpha = 1, T beta = 0);

/// The lower triangle of out = x xᵀ.
template <Real T>
void row_products(int threads, MatrixView<const T> x, MatrixView<T> out);

/// The lower triangle of a −= leftᵀ · right. Some entries above it change too.
void subtract_from_lower(int threads, MatrixView<const double> left, MatrixView<const double> right,
                         MatrixView<double> a);

/// Multiplies vectors by symmetric matrices of up to some size, from their lower triangles.
class SymmetricProduct {
public:
    SymmetricProduct(int threads, Index largest_size);

    /// y = a x
    void operator()(MatrixView<const double> a, const double* x, double* y);

private:
    Matrix<double> partial_;  ///< a row for each thread
};

}  // namespace lowdim::cpu::dense
