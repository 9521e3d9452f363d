#pragma once

#include <vector>

#include "backend/backend.hpp"

namespace lowdim::methods {

struct RowSubset {
    std::vector<bool> kept;                         ///< for each row
    std::vector<std::pair<Index, double>> fills{};  ///< columns that read as one value throughout
};

/// A source of some of the rows. It reads them from `all`, which it keeps alive, and copies only a block at a time.
backend::HeldSamples subset_of(backend::Backend& backend, const backend::HeldSamples& all, RowSubset subset);

}  // namespace lowdim::methods
