#pragma once

#include "lowdim/lowdim.hpp"

namespace lowdim::cli {

Index columns_of(const AnyModel& model);
Index components_of(const AnyModel& model);
const Screening& screening_of(const AnyModel& model);
std::vector<std::string> warnings_of(const AnyModel& model);

}  // namespace lowdim::cli
