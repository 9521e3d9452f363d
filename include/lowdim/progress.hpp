#pragma once

#include <functional>
#include <string_view>

#include "lowdim/matrix.hpp"

namespace lowdim {

struct Progress {
    std::string_view stage;  ///< "reading", "moments", "products", "network", "spectrum", "matrix" or "scores"
    Index done = 0;          ///< bytes, rows, columns or nodes
    Index total = 0;         ///< 0 where it is not known
};

/// Called on the caller's thread, between pieces of work. Returning false ends the work with `Cancelled`.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace lowdim
