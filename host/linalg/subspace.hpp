// Orthonormal bases, as rows of matrices in host or native memory. All of it is products and small eigenproblems, which
// every device does at its full rate.
#pragma once

#include "backend/backend.hpp"

namespace lowdim::linalg {

/// The eigensystem of rows · rowsᵀ.
backend::Eigensystem decompose_gram(Backend& backend, MatrixView<const double> rows);

/// Subtracts from each of `vectors` its projection on `basis`, and returns the coefficients, which are on the host if
/// the vectors are.
Matrix<double> remove_span(Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis);

/// Adds the span of `vectors` to the first `used` rows of `basis`, as far as it has room, and returns how many rows
/// that took. The vectors have been through `remove_span`, and are overwritten. They need not be independent.
Index extend_basis(Backend& backend, MatrixView<double> basis, Index used, MatrixView<double> vectors);

/// Gram–Schmidt in order, for rows on the host that are nearly orthogonal already.
void reorthogonalize(Backend& backend, Matrix<double>& rows);

}  // namespace lowdim::linalg
