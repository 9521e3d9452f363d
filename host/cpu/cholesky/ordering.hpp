// Orders of elimination that keep a factor sparse. Each lists the matrix's rows, in the order in which they go.
#pragma once

#include "backend/sparse_algebra.hpp"

namespace lowdim::cpu {

std::vector<int> minimum_degree_order(const backend::SymmetricMatrix& m);

/// Slower to find, and better for large factors.
std::vector<int> nested_dissection_order(const backend::SymmetricMatrix& m);

}  // namespace lowdim::cpu
