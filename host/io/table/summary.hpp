#pragma once

#include <string>
#include <vector>

#include "lowdim/io.hpp"

namespace lowdim::io {

/// What reading has shown about some rows.
struct ReadSummary {
    Index rows = 0;  ///< that are kept
    Index incomplete_rows = 0;
    Index dropped_rows = 0;              ///< whose gaps count only with `Missing::drop`
    std::vector<Index> missing_cells{};  ///< in each column
    std::vector<double> means{};         ///< with `Missing::mean`; NaN for a column with no value
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
};

inline constexpr std::string_view kStreamedNote =
    "the rows exceed their share of `memory`, so they are streamed from disk";

/// The rule for missing values. It gives the table a model's fill values, if those are to serve.
Missing choose_missing(const ReadOptions& options, Table& table);

/// The cells that a row with gaps needs, to be kept.
inline Index cells_needed(const ReadOptions& options, Missing missing, Index columns) {
    return missing == Missing::drop ? columns : options.min_cells.value_or(0);
}

/// Sets the table's counts and fill values, and says what was done. `describe(j)` names a feature.
void account_for_missing(const ReadSummary& all, Missing missing, const std::function<std::string(Index)>& describe,
                         Table& table);

/// The summary of all the ranks' rows, on every rank.
ReadSummary pooled(Group& group, const ReadSummary& own);

}  // namespace lowdim::io
