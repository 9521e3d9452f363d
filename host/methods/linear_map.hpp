#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"

namespace lowdim::methods {

/// The state of a `LinearModel`: z = (x − mean) / scale, scores = z · encoderᵀ, and z = scores · decoder.
struct LinearMap {
    using SharedMatrix = std::shared_ptr<const Matrix<double>>;

    /// With no weights. It centres as these rows dictate, and z-scales them too if it is to `standardize`.
    static LinearMap of(const backend::PartMoments& moments, bool standardize);

    backend::Scaling scaling(backend::Direction direction) const;
    backend::Weights weights(backend::Direction direction) const;

    std::vector<double> mean;
    std::vector<double> mean_remainder;  ///< what rounding to float64 took from the mean
    std::vector<double> scale;
    SharedMatrix encoder;  ///< null if the scores are z itself
    SharedMatrix decoder;

    /// Unless this is empty, each score is divided by its entry, or is 0 where that is 0.
    std::vector<double> whitening;
};

}  // namespace lowdim::methods
