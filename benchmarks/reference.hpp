// The right answers in float64, and how far a result is from them. None of this calls what it checks.
#pragma once

#include <span>
#include <vector>

#include "lowdim/lowdim.hpp"

namespace bench {

using namespace lowdim;

/// The larger of `error` and |`other`|, and infinite if that is NaN.
double worse(double error, double other);
double dot(std::span<const double> x, std::span<const double> y);

/// The training rows of the default split.
template <Real T>
Matrix<T> training_rows(const Matrix<T>& x);

template <Real T>
Matrix<double> z_scores(const Matrix<T>& x);

/// R = ZᵀZ/N
template <Real T>
Matrix<double> correlation(const Matrix<T>& x);

/// These are infinite where the shapes differ or a value is NaN.
template <Real T>
double largest_difference(const Matrix<T>& result, const Matrix<double>& expected);

/// As a share of the largest eigenvalue.
double eigenvalue_error(const Spectrum& result, const Spectrum& expected);

/// The largest 1 − |cos| between a row of `vectors`, of which there must be `count`, and its eigenvector.
double misalignment(MatrixView<const double> vectors, Index count, const Spectrum& expected);

}  // namespace bench
