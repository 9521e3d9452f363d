// Which model of the gaps suits a table: how many factors, and whether each column has noise of its own.
#pragma once

#include "methods/gaps/em.hpp"

namespace lowdim::methods {

/// Those that the cells could decide.
inline Index most_factors(const Cells& cells) {
    return std::max<Index>(std::min(cells.varying_columns() - 1, cells.rows - 2), 0);
}

/// The fitted model for a PCA that is to keep so many `components`, if that is known.
FactorFit fit_suitable_model(const Cells& cells, std::optional<Index> components, bool standardize, std::uint64_t seed);

}  // namespace lowdim::methods
