#pragma once

#include "lowdim/analyze.hpp"
#include "lowdim/network.hpp"
#include "methods/split_data.hpp"

namespace lowdim::methods {

Network grow_network(const SplitData& data, const NetworkOptions& options);

/// All of an analysis but the manifold's dimension.
Analysis analyze_moments(const SplitData& data, const NetworkOptions& options);

}  // namespace lowdim::methods
