#pragma once

#include <string>

#include "cli/job.hpp"

namespace lowdim::cli {

/// An analysis, and how it came about.
struct AnalysisRun {
    const Job& job;
    const Analysis& analysis;
    std::string optimizer;
    std::string command;  ///< that reduces the data to the answer; empty if nothing can be dropped
};

void print_as_json(const AnalysisRun& run);

}  // namespace lowdim::cli
