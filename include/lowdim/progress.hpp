#pragma once

#include <functional>
#include <string_view>

#include "lowdim/matrix.hpp"

namespace lowdim {

struct Progress {
    /// "reading", "moments", "products", "gaps", "rotation", "network", "spectrum", "matrix", "scores", "neighbors",
    /// "ranks" or "layout", and in LLE "weights", "ordering", "factor" and "embedding".
    std::string_view stage;
    Index done = 0;   ///< bytes, rows, columns, nodes or percent
    Index total = 0;  ///< 0 where it is not known
};

/// Called on the caller's thread, between pieces of work. Returning false ends the work with `Cancelled`.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace lowdim
