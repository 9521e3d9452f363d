#pragma once

#include <fmt/format.h>

#include "lowdim/matrix.hpp"

namespace lowdim {

/// "1 row", or "2 rows".
inline std::string counted(Index count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace lowdim
