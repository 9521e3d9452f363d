#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "lowdim/network.hpp"
#include "methods/second_moments.hpp"

namespace lowdim::methods {

/// Samples that are split into parts and z-scaled as the training part dictates.
///
/// A column that is constant in the training rows has no scale. It is left out, as 0 in every part, so that no MSE
/// depends on its units.
struct SplitData {
    /// One sweep over tall samples, and one more per part over wide ones.
    SplitData(backend::Backend& device, const Samples& samples, const NetworkOptions& options);

    /// Rows of which only each part's moments are at hand, which does not suit `sgd`.
    SplitData(backend::Backend& device, const backend::Partition& whole, Dtype precision,
              std::vector<backend::PartMoments> moments);

    const SecondMoments& training() const { return parts.front(); }
    Index constant_columns() const;

    /// The most independent directions that the training rows can have.
    Index most_dimensions() const;

    /// Zeroes the weights on constant columns.
    void mask(std::span<double> weights) const;

    backend::Backend& backend;
    backend::Partition partition;
    Dtype dtype;
    backend::HeldSamples held;
    backend::PartMoments training_columns;
    backend::Scaling scaling;
    std::vector<SecondMoments> parts;

    /// The columns in which held-out rows lie so far out that they swamp the validation MSE, if there are such.
    std::vector<Index> swamping_columns;

private:
    void scale_parts(std::vector<backend::PartMoments> moments);
};

}  // namespace lowdim::methods
