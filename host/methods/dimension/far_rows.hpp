// Rows that lie apart from all the others. Each search measures a distance for every row, and looks for a gap among the
// largest. A heavy tail has no gap, and a cluster's rows keep each other company, so both stay.
//
// Every rank calls them. They give the rows of its share that stay, or nothing if no rank has a far one.
#pragma once

#include <optional>

#include "methods/dimension/column_bulk.hpp"
#include "methods/dimension/row_distances.hpp"

namespace lowdim::methods {

/// Sets far rows aside by robust z-scores, so that many far values cannot hide each other. It sweeps only if a column
/// reaches 10.
std::optional<RowSubset> without_far_cells(const SharedRows& rows, std::span<const ColumnBulk> columns);

/// Sets rows aside by Mahalanobis distance, where their cells are each ordinary but do not go together.
std::optional<RowSubset> without_stray_rows(const SharedRows& rows, const backend::Partition& partition,
                                            Mahalanobis distances);

}  // namespace lowdim::methods
