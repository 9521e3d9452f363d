#pragma once

#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::graph {

/// A matrix's distinct rows, in the order in which each first appears. 0 and −0 are equal.
struct DistinctRows {
    AnyMatrix points;
    std::vector<Index> point_of_row;
    std::vector<Index> row_of_point;  ///< the first
};

/// `rows` is on the host.
DistinctRows distinct_rows(AnyMatrix rows);

}  // namespace lowdim::graph
