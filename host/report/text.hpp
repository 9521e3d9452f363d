// An analysis for a terminal.
#pragma once

#include <array>
#include <string>

#include "lowdim/analyze.hpp"

namespace lowdim::report {

inline constexpr std::array kVariancePercents{90, 95, 99};

/// For each of those percents, the components that hold it.
std::vector<Index> variance_counts(const Analysis& analysis, Dtype dtype);

/// The table of the nodes, two plots and the answer. `words` name the options as the reader knows them.
std::string text_for(const Analysis& analysis, const Explanation& words, Dtype dtype);

}  // namespace lowdim::report
