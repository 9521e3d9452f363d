#pragma once

#include "lowdim/analyze.hpp"
#include "methods/dimension/factors.hpp"

namespace lowdim::methods {

/// All of an analysis but the manifold's dimension.
Analysis analyze_moments(const SplitData& data, const LinearCount& count, const NetworkOptions& options);

}  // namespace lowdim::methods
