// LAPACK on row-major views.
#pragma once

#include <optional>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::lapack {

/// The three steps of `dsyevd`, taken apart so that threads share the first and the last, and the last serves only the
/// vectors that are wanted.
class SymmetricEigen {
public:
    SymmetricEigen(MatrixView<const double> symmetric, bool with_vectors, int threads);

    /// Largest first.
    std::vector<double> values() const { return {values_.rbegin(), values_.rend()}; }

    /// The eigenvectors of the `count` largest values, one per row.
    Matrix<double> vectors(Index count) const;

private:
    int threads_;
    Matrix<double> reflectors_;
    std::vector<double> reflector_factors_;
    std::vector<double> values_;
    Matrix<double> tridiagonal_vectors_;
};

/// L, with LLᵀ the matrix, in a copy's lower triangle, if it is positive definite.
std::optional<Matrix<double>> cholesky(MatrixView<const double> symmetric);

/// The inverse, if the matrix is positive definite.
std::optional<Matrix<double>> invert(MatrixView<const double> symmetric);

/// L, where A = LQ, for a matrix A that arrives a few columns at a time.
class Triangle {
public:
    explicit Triangle(Index side);

    /// Overwrites `columns`.
    void absorb(MatrixView<double> columns, int threads);

    /// The lower factor, with zeros above the diagonal.
    Matrix<double>& lower() { return lower_; }

private:
    Matrix<double> lower_;
};

}  // namespace lowdim::cpu::lapack
