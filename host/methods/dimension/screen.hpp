// What every estimate of the dimension starts from.
#pragma once

#include <optional>

#include "lowdim/network.hpp"
#include "methods/dimension/split_data.hpp"
#include "methods/shared_rows.hpp"

namespace lowdim::methods {

struct Screened {
    SharedRows rows;                ///< without the far ones
    std::optional<SplitData> data;  ///< of those rows, on rank 0
};

/// Leaves out far rows and rare columns, splits what is left, and finds out which columns depend on others.
/// It uses the options' split, seed and progress callback.
Screened screen(const SharedRows& all, const NetworkOptions& options);

}  // namespace lowdim::methods
