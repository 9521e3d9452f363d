// LAPACK on row-major views.
#pragma once

#include <optional>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::lapack {

/// The three steps of `dsyevd`, taken apart so that the last serves only the vectors that are wanted.
class SymmetricEigen {
public:
    SymmetricEigen(MatrixView<const double> symmetric, bool with_vectors);

    /// Largest first.
    std::vector<double> values() const { return {values_.rbegin(), values_.rend()}; }

    /// Those of the `count` largest values, one per row.
    Matrix<double> vectors(Index count) const;

private:
    Matrix<double> reflectors_;
    std::vector<double> reflector_factors_;
    std::vector<double> values_;
    Matrix<double> tridiagonal_vectors_;
};

/// The inverse, if the matrix is positive definite.
std::optional<Matrix<double>> invert(MatrixView<const double> symmetric);

/// L, where A = LQ, for a matrix A that arrives a few columns at a time.
class Triangle {
public:
    explicit Triangle(Index side);

    /// Overwrites `columns`.
    void absorb(MatrixView<double> columns);

    /// With zeros above the diagonal.
    Matrix<double>& lower() { return lower_; }

private:
    Matrix<double> lower_;
    Matrix<double> panels_;  ///< LAPACK's block reflectors, and its scratch
};

}  // namespace lowdim::cpu::lapack
