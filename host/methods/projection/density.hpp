// How dense a sparse projection must be for some data.
//
// With s = 1 / density, the squared length of a vector d comes out with a relative variance of (2 + (s − 3) κ) / k,
// where κ = Σd⁴ / (Σd²)² (Li, Hastie and Church, 2006). A Gaussian matrix gives 2 / k. So the usual 1/√columns serves
// while differences are spread over many columns, and fails where a few hold most of one.
#pragma once

#include "lowdim/projection.hpp"
#include "methods/method.hpp"

namespace lowdim::methods {

/// The largest κ among the differences of a sample of rows, and of the most outlying cell. It refuses values that are
/// not finite.
double concentration(Backend& backend, const Samples& samples, const ProjectionOptions& options);

/// The relative variance of a squared distance, times k.
inline double distortion_variance(double density, double concentration) {
    return 2 + (1 / density - 3) * concentration;
}

/// `density`, unless that adds over half to a Gaussian matrix's variance. Then one that adds at most a quarter.
double adequate_density(double density, double concentration);

}  // namespace lowdim::methods
