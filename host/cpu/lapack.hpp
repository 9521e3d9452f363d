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

/// Replaces the first `a.rows` columns of `a` by L, where a = LQ, with zeros above the diagonal. It overwrites the
/// rest.
void reduce_to_lower(MatrixView<double> a);

}  // namespace lowdim::cpu::lapack
