// BLAS and LAPACK with nothing of lowdim's around them: the floors of its times, and the references for its results.
#pragma once

#include "lowdim/spectrum.hpp"

namespace bench::bare {

using lowdim::Matrix;

/// out += left · right
void add_product(const Matrix<float>& left, const Matrix<float>& right, Matrix<float>& out);

/// out += left · right, each transposed if so flagged.
void add_product(lowdim::MatrixView<const double> left, bool transpose_left, lowdim::MatrixView<const double> right,
                 bool transpose_right, Matrix<double>& out);

/// XᵀX/N by one call of SYRK, which sets only what lies on and below the diagonal.
Matrix<float> syrk(const Matrix<float>& x);
Matrix<double> syrk(const Matrix<double>& x);

/// Every eigenpair by `dsyevd`, largest first.
lowdim::Spectrum syevd(const Matrix<double>& symmetric);

}  // namespace bench::bare
