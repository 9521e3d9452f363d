#pragma once

#include <vector>

#include "lowdim/screening.hpp"
#include "methods/dimension/second_moments.hpp"

namespace lowdim::methods {

/// Samples that are split into parts and z-scaled as the training part dictates.
///
/// A column that is constant in the training rows has no scale. It is left out, as 0 in every part, so that no MSE
/// depends on its units. So is a rare column.
struct SplitData {
    /// Wide samples have moments with no products, and take one more sweep for each part.
    SplitData(Backend& device, Samples rows, const backend::Partition& whole, Dtype precision, Measured measured,
              std::span<const Index> rare_columns);

    const SecondMoments& training() const { return parts[static_cast<int>(Part::training)]; }
    const SecondMoments& validation() const { return parts[static_cast<int>(Part::validation)]; }
    Index training_rows() const { return effective.training; }  ///< as statistics count them

    /// 1 for each column that is not left out, and else 0.
    std::vector<double> active() const;
    Index active_columns() const;

    /// The most independent directions that the training rows can have.
    Index most_dimensions() const { return std::min(active_columns(), partition.counts().training - 1); }

    /// vectors · R of each part, on the host, for one wait.
    std::vector<Matrix<double>> times(MatrixView<const double> vectors) const;

    /// Zeroes the weights on the columns that are left out.
    void mask(std::span<double> weights) const;

    Backend& backend;
    Samples samples;          ///< among ranks, rank 0's share alone
    bool may_be_held = true;  ///< as the caller gave them, whether or not a GPU has found room for them since
    backend::Partition partition;
    SplitCounts effective;  ///< the partition's counts, or fewer if the rows have weights
    Dtype dtype;
    backend::PartMoments training_columns;
    backend::Scaling scaling;
    std::vector<SecondMoments> parts;
    Screening screening;

    /// For each column, the share of its variance that the others cannot predict, which bounds its noise from above.
    /// It is 0 for a column that is left out or repeated, and empty until `find_dependence` has run.
    std::vector<double> noise;
    bool noise_is_measured = false;  ///< with too few rows it is not, and the bound is 1

    /// Over that of normal rows. Where it is high, a few rows weigh much, and chance moves the moments more.
    double kurtosis = 1;
    double product_error = 0;  ///< the largest of `product_errors`, among the columns that count
};

}  // namespace lowdim::methods
