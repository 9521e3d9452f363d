// From rows with gaps to whole ones, for PCA and for the analysis.
#pragma once

#include "methods/dimension/screen.hpp"
#include "methods/gaps/em.hpp"

namespace lowdim::methods {

struct GapOptions {
    std::optional<Index> min_cells;
    std::optional<Index> components{};  ///< that the PCA is to keep, if that is a count
    bool standardize = true;
    std::uint64_t seed = 0;
};

/// Throws `InvalidArgument` for what no data could make valid.
void check_gap_options(Missing missing, std::optional<Index> min_cells);

/// The cells of rows that have gaps, or nothing if they have none. A row with fewer than `min_cells` gets no weight.
/// Throws `TooFewCells`, and `InvalidArgument` among several ranks.
std::optional<Cells> find_gaps(const SharedRows& rows, const GapOptions& options);

struct GapFit {
    FactorFit fit;
    std::vector<std::string> warnings;
};
GapFit fit_gaps(const Cells& cells, const GapOptions& options);

/// The rows at their expected values, and the scatter that their gaps are expected to have about those.
struct Completed {
    SharedRows rows;
    HiddenScatter hidden;
};
Completed complete(const SharedRows& given, const Cells& cells, const FactorFit& fit);

/// `screen`, of rows whose gaps are drawn from a model that the far rows had no part in.
struct ScreenedGaps {
    Screened screened;
    GapFit gaps;
};
ScreenedGaps screen_with_gaps(const SharedRows& given, const Cells& cells, const NetworkOptions& options);

}  // namespace lowdim::methods
