#pragma once

#include <span>
#include <vector>

#include "methods/dimension/second_moments.hpp"

namespace lowdim::methods {

/// Whether so many rows tell how the columns depend on each other.
constexpr bool tells_dependence(Index rows, Index columns) { return rows >= std::min(2 * columns + 4, columns + 20); }

/// The columns that are copies, conversions or totals of others, and so share their noise. They rise.
///
/// There are none where the relations tie the columns together in no pattern, as they do in data of a low rank.
/// Every column varies, and `gains` take each from its own units to its z-scores.
std::vector<Index> find_repeats(const SecondMoments& correlation, std::span<const double> gains, Index rows,
                                Dtype dtype);

}  // namespace lowdim::methods
