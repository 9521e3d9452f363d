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

/// A block of vectors, as a basis and its complement see it. The matrices are on the host.
struct BlockSplit {
    Matrix<double> inside;  ///< the coefficients of its projection on the basis
    Matrix<double> gram;    ///< of what is left
    bool is_independent;    ///< whether that was far enough from dependent for its Cholesky factor to serve
};

/// Applies `remove_span` to the vectors. If they are then independent, it sets `fresh` to orthonormal rows with their
/// span, by CholeskyQR2 (Yamamoto, Nakatsukasa, Yanagisawa and Fukaya, 2015). The host waits once. The
/// vectors have only rounding along the rows of the basis before `first`, so `inside` starts there.
BlockSplit split_block(Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis, Index first,
                       MatrixView<double> fresh);

/// Gram–Schmidt in order, by one or two rounds of CholeskyQR, for rows in host or native memory. The result is on the
/// host.
Matrix<double> orthonormalized(Backend& backend, Matrix<double> rows);

/// Gram–Schmidt in order, for rows on the host that are nearly orthogonal already.
void reorthogonalize(Backend& backend, Matrix<double>& rows);

}  // namespace lowdim::linalg
