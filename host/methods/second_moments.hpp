#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "lowdim/spectrum.hpp"

namespace lowdim::methods {

/// R = ZᵀZ/N of one part's z-scaled rows, kept on the device where there is room.
///
/// Wide data keeps Z itself and never forms R. Its eigenproblem is that of the Gram matrix ZZᵀ/N, which has the same
/// non-zero eigenvalues. The "core" is whichever of R and the Gram matrix is used.
class SecondMoments {
public:
    static SecondMoments from_matrix(backend::Backend& backend, Matrix<double> matrix);

    /// `with_core` forms the Gram matrix, which `core`, `lift` and `spectrum` need.
    static SecondMoments from_rows(backend::Backend& backend, Matrix<double> rows, bool with_core);

    Index columns() const { return is_wide() ? rows_.columns() : core_.columns(); }

    /// The MSE of a network with no nodes.
    double trace() const { return trace_; }

    /// R x, as one row.
    Matrix<double> times(std::span<const double> x) const;

    MatrixView<const double> core() const { return core_; }

    /// From eigenvectors of the core, one per row, to unit eigenvectors of R.
    Matrix<double> lift(MatrixView<const double> vectors) const;

    /// An eigenvalue per column, none below 0, and the first `vectors` eigenvectors.
    Spectrum spectrum(Index vectors) const;

    bool is_wide() const { return rows_.rows() > 0; }

private:
    explicit SecondMoments(backend::Backend& backend) : backend_(&backend) {}

    backend::Backend* backend_;
    Matrix<double> rows_;  ///< Z/√N
    Matrix<double> core_;
    double trace_ = 0;
};

}  // namespace lowdim::methods
