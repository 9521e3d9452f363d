#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "lowdim/screening.hpp"

namespace lowdim::methods {

class Projection;

/// The state of a `LinearModel`: z = (x − mean) / scale, scores = z · encoderᵀ, and z = scores · decoder.
struct LinearMap {
    using SharedMatrix = std::shared_ptr<const Matrix<double>>;

    /// With no weights. It centres as these rows dictate, and z-scales them too if it is to `standardize`.
    static LinearMap of(const backend::PartMoments& moments, bool standardize);

    backend::Scaling scaling(backend::Direction direction) const;
    backend::Weights weights(backend::Backend& backend, backend::Direction direction) const;

    /// The columns of the data, or of the scores, that go in when the map is run this way.
    Index input_columns(backend::Direction direction) const;
    Index output_columns(backend::Direction direction) const;

    /// These may be empty only if there is a projection, and then z = x.
    std::vector<double> mean;
    std::vector<double> mean_remainder;  ///< what rounding to float64 took from the mean
    std::vector<double> scale;
    std::vector<double> deviation;  ///< only to be reported
    SharedMatrix encoder;           ///< with neither this nor a projection, the scores are z itself
    SharedMatrix decoder;
    std::shared_ptr<const Projection> projection;  ///< stands in for both of those

    /// Unless this is empty, each score is divided by its entry, or is 0 where that is 0.
    std::vector<double> whitening;

    Screening screening;
};

}  // namespace lowdim::methods
