#pragma once

#include <string>
#include <vector>

#include "lowdim/group.hpp"

namespace lowdim::io {

/// What reading has shown about some rows.
struct ReadSummary {
    Index rows = 0;  ///< that are kept
    Index incomplete_rows = 0;
    std::vector<Index> missing_cells{};  ///< in each column
    std::vector<double> means{};         ///< with `Missing::mean`; NaN for a column with no value
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
};

/// The summary of all the ranks' rows, on every rank.
ReadSummary pooled(Group& group, const ReadSummary& own);

}  // namespace lowdim::io
