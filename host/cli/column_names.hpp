#pragma once

#include "cli/job.hpp"

namespace lowdim::cli {

/// Holds the table to the columns of a fit, where both have names. The same columns in another order are put back in
/// the fit's. Otherwise one that has moved is a mistake, and one with a new name may only have been renamed.
void match_columns(const std::vector<std::string>& fitted, Job& job);

}  // namespace lowdim::cli
