#pragma once

#include "graph/neighbor_index.hpp"
#include "methods/method.hpp"

namespace lowdim::methods {

using backend::LayoutEdge;
using backend::LayoutGraph;

/// An edge from each query to each of its `count` neighbours. The nearest has a weight of 1, and the others fade on the
/// scale that makes the weights add up to log₂ `size`.
LayoutGraph memberships(const NeighborIndex& index, std::span<const Neighbor> neighbors, Index count, Index size,
                        int threads);

/// The symmetric graph in which two points are joined with the chance that either's edge holds. Edges that are lighter
/// than `least` are left out.
LayoutGraph fuzzy_union(LayoutGraph directed, float least, int threads);

}  // namespace lowdim::methods
