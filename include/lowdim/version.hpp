#pragma once

#include <string_view>

#include "lowdim/export.hpp"

namespace lowdim {

/// The library's version, as "major.minor.patch".
LOWDIM_API std::string_view version();

}  // namespace lowdim
