#pragma once

#include <optional>
#include <vector>

#include "methods/pca/axes.hpp"

namespace lowdim::methods::pca {

/// What the columns' own moments say of a problem.
///
/// The solvers work on Z, the rows after `working`. Its largest deviation is near 1, so nothing overflows.
struct Columns {
    Columns(const backend::PartMoments& moments, Dtype stored_as, bool standardize);

    Index size() const { return std::ssize(working); }

    /// Whether the deviations differ so much that a small variance may be a column's unit, and no sign of dependence.
    bool graded() const { return smallest_deviation < 1e-4; }

    /// Whether the first `count` of these axes of Z stand well clear of the rounding in the stored values, and of that
    /// in products of this precision. So must the variance that they leave, in float32.
    bool resolve(const Axes& axes, Index count, Dtype precision) const;

    /// The first of `count` axes that products of this precision cannot tell from 0, though the stored values might.
    /// They are of Z, or else of the z-scores.
    std::optional<Index> first_lost(const Axes& axes, Index count, Dtype precision, bool of_z_scores = false) const;

    /// Drops the axes that hold no more than the rounding in the stored values. They are of Z, or else of the z-scores.
    Axes above_rounding(const Axes& axes, bool of_z_scores) const;

    Index rows;
    Dtype dtype;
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
