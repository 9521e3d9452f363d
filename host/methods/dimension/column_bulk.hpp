// Where most of each column's values lie, whatever a few of them do.
#pragma once

#include <span>
#include <vector>

#include "methods/method.hpp"

namespace lowdim::methods {

struct ColumnBulk {
    backend::ColumnScale scale;  ///< to robust z-scores; its gain is 0 if most of the values are equal
    double reach;                ///< the largest of those z-scores
    bool varies;
    bool rare;  ///< whether 95% of the values are equal, and the variance rests on ten to thirty rows
};

/// Each column's bulk, from the quantiles of a sample. `moments` are those of the rows' parts, on rank 0. Every rank
/// gets the result.
std::vector<ColumnBulk> measure_bulk(const SharedRows& rows, std::span<const backend::PartMoments> moments,
                                     std::uint64_t seed);

/// None, if most of the columns that vary are rare: the data is then sparse, and they are what it holds.
std::vector<Index> rare_columns(std::span<const ColumnBulk> columns);

}  // namespace lowdim::methods
