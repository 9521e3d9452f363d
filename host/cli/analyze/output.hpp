#pragma once

#include <array>
#include <string>

#include "cli/job.hpp"

namespace lowdim::cli {

inline constexpr std::array kVariancePercents{90, 95, 99};

/// An analysis, and how it came about.
struct AnalysisRun {
    const Job& job;
    const Analysis& analysis;
    std::string optimizer;
    std::string command;  ///< that reduces the data to the answer; empty if nothing can be dropped

    Index components_for(int percent) const {
        return components_for_variance(analysis.spectrum.eigenvalues, percent / 100.0, job.samples().dtype());
    }
};

void print_as_text(const AnalysisRun& run);
void print_as_json(const AnalysisRun& run);

}  // namespace lowdim::cli
