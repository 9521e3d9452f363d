// Orthonormal bases, as rows of matrices in host or native memory. All of it is products and small eigenproblems, which
// every device does at its full rate.
#pragma once

#include "backend/backend.hpp"

namespace lowdim::methods {

/// The eigensystem of rows · rowsᵀ.
backend::Eigensystem decompose_gram(backend::Backend& backend, MatrixView<const double> rows);

/// Subtracts from each of `vectors` its projection on `basis`, and returns the coefficients.
Matrix<double> remove_span(backend::Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis);

/// Adds the span of `vectors` to the first `used` rows of `basis`, as far as it has room, and returns how many rows
/// that took. The vectors have been through `remove_span`, and are overwritten. They need not be independent.
Index extend_basis(backend::Backend& backend, MatrixView<double> basis, Index used, MatrixView<double> vectors);

/// Gram–Schmidt in order, for rows on the host that are nearly orthogonal already.
void straighten(backend::Backend& backend, Matrix<double>& rows);

}  // namespace lowdim::methods
