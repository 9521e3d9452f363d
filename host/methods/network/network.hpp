#pragma once

#include "lowdim/network.hpp"
#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

Network grow_network(const SplitData& data, const NetworkOptions& options);

}  // namespace lowdim::methods
