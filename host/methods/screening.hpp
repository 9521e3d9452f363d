#pragma once

#include "lowdim/screening.hpp"

namespace lowdim::methods {

/// Puts the screening's warnings before a fit's others.
void add_warnings(std::vector<std::string>& warnings, const Screening& screening);

}  // namespace lowdim::methods
