#pragma once

#include <array>
#include <string>
#include <vector>

#include "lowdim/analyze.hpp"

namespace lowdim::cli {

inline constexpr std::array kVariancePercents{90, 95, 99};

/// An analysis, and how it came about.
struct AnalysisRun {
    Analysis analysis;
    Dtype dtype;
    std::string device;
    std::string optimizer;
    std::vector<std::string> warnings;
    double read_seconds;
    double fit_seconds;

    Index rows() const {
        const SplitCounts& counts = analysis.network.growth().rows;
        return counts.training + counts.validation + counts.test;
    }
    Index components_for(int percent) const {
        return components_for_variance(analysis.spectrum.eigenvalues, percent / 100.0, dtype);
    }
};

void print_as_text(const AnalysisRun& run);
void print_as_json(const AnalysisRun& run);

}  // namespace lowdim::cli
