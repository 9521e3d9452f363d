// The right answers in float64, and how far a result is from them. None of this calls what it checks.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "view.hpp"

namespace bench {

/// The larger of `error` and |`other`|, and infinite if that is NaN.
double worse(double error, double other);
double dot(std::span<const double> x, std::span<const double> y);

/// Z: the rows of a matrix, centred and perhaps z-scaled. It is made a block at a time, and never held whole.
class Centred {
public:
    Centred(const HostView& x, bool standardize);

    Index rows() const { return samples_of(x_).rows(); }
    Index columns() const { return std::ssize(mean_); }

    /// R = ZᵀZ/N
    Matrix<double> second_moments() const;

    /// Those of R, largest first. If they are known to be far smaller after `rank`, wide data gets only the first
    /// `rank`, from a few steps of subspace iteration.
    std::vector<double> eigenvalues(std::optional<Index> rank = {}) const;

    /// The variance of Z within the span of these vectors.
    double variance_along(MatrixView<const double> vectors) const;

    /// The largest error of a result that should be Z, as a share of any value above 1.
    double error_of(const HostView& z) const;

private:
    Matrix<double> block(Index first, Index count) const;
    void for_each_block(const std::function<void(const Matrix<double>& block, Index first)>& visit) const;
    Matrix<double> times_second_moments(MatrixView<const double> vectors) const;

    HostView x_;
    std::vector<double> origin_;
    std::vector<double> mean_;  ///< less the origin
    std::vector<double> gain_;
};

/// The larger of two errors: that of the worst of `variances` as a share of the first, and the share of the best
/// `count` components' variance that `components` miss.
double subspace_error(const Centred& z, std::span<const double> eigenvalues, Index count,
                      MatrixView<const double> components, std::span<const double> variances);

/// The largest difference between two matrices, which is infinite if their shapes differ.
double largest_difference(MatrixView<const double> result, MatrixView<const double> expected);

/// The norm of their difference as a share of the norm of `expected`. Both have the same shape, and no padding.
double relative_difference(MatrixView<const double> result, MatrixView<const double> expected);

}  // namespace bench
