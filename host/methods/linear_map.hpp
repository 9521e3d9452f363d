#pragma once

#include <optional>
#include <vector>

#include "backend/backend.hpp"

namespace lowdim::methods {

/// The state of a `LinearModel`: scores = z · encoderᵀ, and z = scores · decoder.
struct LinearMap {
    struct Weights {
        Matrix<double> encoder;
        Matrix<double> decoder;
    };

    /// Z-scales as these rows dictate. A constant column is only centred.
    explicit LinearMap(const backend::PartMoments& moments, std::optional<Weights> matrices = {});

    backend::Scaling scaling;
    std::vector<double> mean;
    std::vector<double> scale;
    std::optional<Weights> weights;
};

}  // namespace lowdim::methods
