#pragma once

#include "lowdim/manifold.hpp"
#include "methods/dimension/factors.hpp"

namespace lowdim::methods {

/// `count` is that of the data, and tells which directions hold only noise.
ManifoldDimension manifold_dimension(const SplitData& data, const LinearCount& count, const ManifoldOptions& options);

}  // namespace lowdim::methods
