#pragma once

#include "methods/method.hpp"

namespace lowdim::methods {

/// What a few hundred neighbourhoods say of the dimension, at one scale.
struct LocalDimension {
    double dimension;
    double radius;           ///< the median one's
    bool among_near_copies;  ///< whether many have a point and its rounded copy, which misleads the estimate
};

/// The neighbourhoods are those of the first points, among the first `count`, which is at least 8. The points are on
/// the host, distinct and in a random order, and span `flat_dimension` directions.
LocalDimension local_dimension(Backend& backend, MatrixView<const double> points, Index count, Index flat_dimension);

}  // namespace lowdim::methods
