#pragma once

#include <optional>
#include <vector>

#include "linalg/axes.hpp"
#include "methods/method.hpp"

namespace lowdim::methods::pca {

/// What the columns' own moments say of a problem.
///
/// The solvers work on Z, the rows after `working`. Its largest deviation is near 1, so nothing overflows.
struct Columns {
    Columns(const backend::PartMoments& moments, Dtype stored_as, bool standardize, bool is_centred = true);

    Index size() const { return std::ssize(working); }

    /// Whether the deviations differ so much that a small variance may be a column's unit, and no sign of dependence.
    bool graded() const { return smallest_deviation < 1e-4; }

    /// Whether the first `count` of these axes of Z stand well clear of the rounding in the stored values, and have at
    /// least this `share` of the largest variance.
    bool resolve(const Axes& axes, Index count, double share) const;

    /// Whether products in float64 may have lost one of the first `count` axes, which the stored values could hold.
    /// They are of Z, or else of the z-scores.
    bool lose(const Axes& axes, Index count, bool of_z_scores = false) const;

    /// Drops the axes that hold no more than the rounding in the stored values. They are of Z, or else of the z-scores.
    Axes above_rounding(const Axes& axes, bool of_z_scores) const;

    Index rows;
    double effective_rows;  ///< the rows that they stand for
    Dtype dtype;
    bool is_fine;                    ///< see `outruns_float64_products`; a large mean does as a far row would
    backend::Scaling standard;       ///< to z-scores
    backend::Scaling working;        ///< to Z
    double unit = 1;                 ///< the model's scaled rows are Z times this power of two
    std::vector<double> deviations;  ///< of Z
    std::vector<double> rounding;    ///< the most variance that rounding the stored values can give each z-score
    double smallest_deviation = 1;   ///< among those above 0
    double total_variance = 0;       ///< of Z
    Index most_axes = 0;             ///< that so many rows and varying columns can have
};

}  // namespace lowdim::methods::pca
