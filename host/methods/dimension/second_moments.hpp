#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lowdim/spectrum.hpp"
#include "methods/method.hpp"

namespace lowdim::methods {

/// R = ZᵀZ/N of one part's z-scaled rows, kept on the device where there is room.
///
/// Wide data keeps Z itself and never forms R. Its eigenproblem is that of ZZᵀ/N, which has the same non-zero
/// eigenvalues. `gram` is whichever of the two is used.
class SecondMoments {
public:
    static SecondMoments of(Backend& backend, const backend::PartMoments& moments, const backend::Scaling& scaling);
    static SecondMoments from_matrix(Backend& backend, Matrix<double> matrix);

    /// `with_gram` forms ZZᵀ/N, which `gram`, `lift` and `spectrum` need.
    static SecondMoments from_rows(Backend& backend, Matrix<double> rows, bool with_gram);

    /// The moments of the columns whose weight is not 0, each multiplied by it. A few columns go to the CPU.
    SecondMoments weighted(std::span<const double> weights) const;

    Backend& backend() const { return *backend_; }
    Index columns() const { return std::ssize(diagonal_); }
    const std::vector<double>& diagonal() const { return diagonal_; }

    /// The MSE of a network with no nodes.
    double trace() const { return trace_; }

    /// Queues out = vectors · R.
    void times(MatrixView<const double> vectors, MatrixView<double> out) const;

    MatrixView<const double> gram() const { return gram_; }

    /// R on the host, or Z/√N for wide data.
    Matrix<double> download() const;

    /// Turns eigenvectors of the Gram matrix, one per row, into unit eigenvectors of R, with any signs.
    Matrix<double> lift(MatrixView<const double> vectors) const;

    /// An eigenvalue per column, none below 0, and the first `vectors` eigenvectors. Only the first call decomposes.
    Spectrum spectrum(Index vectors) const;

    bool is_wide() const { return rows_.rows() > 0; }

private:
    SecondMoments(Backend& backend, std::vector<double> diagonal);

    Backend* backend_;
    std::vector<double> diagonal_;
    double trace_;
    Matrix<double> rows_;  ///< Z/√N
    Matrix<double> gram_;
    mutable std::optional<backend::Eigensystem> eigensystem_;
};

/// The places of the weights that are not 0.
std::vector<Index> support_of(std::span<const double> weights);

}  // namespace lowdim::methods
