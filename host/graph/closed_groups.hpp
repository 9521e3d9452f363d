#pragma once

#include <span>
#include <string>
#include <vector>

#include "backend/formulas/distance.hpp"

namespace lowdim::graph {

/// A strongly connected group of points that no edge leaves. Each gives I − W a null vector.
struct ClosedGroup {
    Index size = 0;
    Index basin = 0;  ///< the points that lead to it and to no other, its own included
};

/// Largest first, and there is always one. Each point has `count` edges, to its neighbours.
std::vector<ClosedGroup> closed_groups(std::span<const backend::Neighbor> neighbors, Index count);

/// "2 closed groups, of 45 and 30 rows"
std::string describe(std::span<const ClosedGroup> groups);

}  // namespace lowdim::graph
