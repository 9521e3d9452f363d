// Every metric as a Euclidean one, on the unit sphere of one more dimension (Bachrach and others, 2014).
#pragma once

#include <optional>

#include "lowdim/samples.hpp"

namespace lowdim::graph {

/// Finite rows on the host, each divided by `radius` or by its own length, with a last value that brings it to
/// length 1.
///
/// Between rows that are divided by their own lengths, half the squared distance is 1 − cos θ. From such a row to those
/// that share a radius, the distance falls as the dot product rises.
AnyMatrix onto_sphere(const Samples& rows, Dtype dtype, std::optional<double> radius = {});

/// The length of the longest row. Throws `RowError` if that dwarfs the others.
double common_radius(const Samples& rows);

}  // namespace lowdim::graph
