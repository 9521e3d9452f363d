#pragma once

#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

/// Sets the data's repeated and independent columns, and its `noise`.
void find_dependence(SplitData& data);

}  // namespace lowdim::methods
