// Highly variable genes, by the normalised dispersion of Satija and others (2015).
#include <cmath>

#include "methods/steps/steps.hpp"

namespace lowdim::methods {
namespace {

/// Which of 20 equal intervals each level is in. An interval holds its upper end.
std::vector<Index> bins_of(std::span<const double> levels, Index bins) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const double level : levels)
        std::tie(least, most) = std::pair(std::fmin(least, level), std::fmax(most, level));
    std::vector<double> edges;
    for (Index k = 1; k < bins; ++k)
        edges.push_back(least + static_cast<double>(k) * ((most - least) / static_cast<double>(bins)));
    std::vector<Index> found;
    for (const double level : levels) found.push_back(std::ranges::lower_bound(edges, level) - edges.begin());
    return found;
}

/// Each value as a z-score among those of its bin, which is 1 for one that is alone there. NaN stays NaN.
std::vector<double> within_bins(std::vector<double> values, std::span<const double> levels) {
    constexpr Index kBins = 20;
    const std::vector<Index> bins = bins_of(levels, kBins);
    std::array<backend::ColumnMoments, kBins> moments{};
    std::array<Index, kBins> counts{};
    for (std::size_t j = 0; j < values.size(); ++j) {
        if (!std::isnan(values[j])) backend::merge(moments[bins[j]], counts[bins[j]]++, {.origin = values[j]}, 1);
    }
    for (std::size_t j = 0; j < values.size(); ++j) {
        if (std::isnan(values[j])) continue;
        const backend::ColumnMoments& bin = moments[bins[j]];
        const double deviation = std::sqrt(bin.squares / static_cast<double>(counts[bins[j]] - 1));
        values[j] = counts[bins[j]] == 1 ? 1
                    : deviation > 1e-12  ? (values[j] - bin.origin - bin.offset) / deviation
                                         : 0;
    }
    return values;
}

}  // namespace

std::vector<Index> most_variable(const backend::PartMoments& moments, Index count) {
    const auto rows = static_cast<double>(moments.rows);
    std::vector<double> levels;
    std::vector<double> dispersions;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const double mean = mean_of(moments, j);
        const double deviation = deviation_of(moments, j);
        levels.push_back(std::log1p(std::max(mean, 0.0)));
        dispersions.push_back(mean > 0 && deviation > 0 ? 2 * std::log(deviation) + std::log(rows / (rows - 1) / mean)
                                                        : NAN);
    }
    const std::vector<double> scores = within_bins(std::move(dispersions), levels);

    std::vector<double> ranked = scores;
    std::erase_if(ranked, [](double score) { return std::isnan(score); });
    if (ranked.empty()) return {};
    std::ranges::sort(ranked, std::greater());
    constexpr double kTie = 1e-9;  // so that the order of a sum decides nothing
    const double least = ranked[std::min(count, std::ssize(ranked)) - 1] - kTie;
    std::vector<Index> kept;
    for (Index j = 0; j < std::ssize(scores); ++j) {
        if (scores[j] >= least) kept.push_back(j);
    }
    return kept;
}

}  // namespace lowdim::methods
