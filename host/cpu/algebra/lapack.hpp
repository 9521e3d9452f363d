// LAPACK on row-major views.
#pragma once

#include <optional>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu::lapack {

/// LAPACKE would copy a row-major matrix. As column-major it sees each view transposed.
inline constexpr int kTransposed = 102;

/// Throws unless a routine's `info` is 0.
void succeed(const char* routine, int info);

/// Replaces the lower triangle with L, where LLᵀ is the matrix. Returns whether that is positive definite.
bool cholesky_in_place(MatrixView<double> a);

/// The same in a copy.
std::optional<Matrix<double>> cholesky(MatrixView<const double> symmetric);

/// `Algebra::cholesky_qr`. Returns whether the factorisation succeeded.
bool cholesky_qr(MatrixView<double> rows, MatrixView<double> gram, int threads);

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
