#include "report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/bars.hpp"

namespace lowdim::report {
namespace {

std::string table_of_nodes(const Analysis& analysis) {
    const Growth& growth = analysis.network.growth();
    const auto test_cell = [&](Index nodes) {
        return growth.test_mse.empty() ? "" : fmt::format("{:>12.6g}", growth.test_mse[nodes]);
    };
    std::string text =
        fmt::format("{:>5}{:>12}{:>12}{:>16}{}{:>14}{:>10}{:>8}\n", "nodes", "eigenvalue", "train MSE",
                    "validation MSE", growth.test_mse.empty() ? "" : "    test MSE", "held-out MSE", "|cos|", "epochs");
    text += fmt::format("{:>5}{:>12}{:>12.6g}{:>16.6g}{}{:>14.6g}\n", 0, "", growth.train_mse[0],
                        growth.validation_mse[0], test_cell(0), growth.held_out_mse[0]);
    for (Index nodes = 1; nodes <= analysis.dimension.network; ++nodes) {
        const NodeTraining& node = growth.nodes[nodes - 1];
        text += fmt::format("{:>5}{:>12.6g}{:>12.6g}{:>16.6g}{}{:>14.6g}{:>10.6f}{:>8}{}\n", nodes,
                            analysis.spectrum.eigenvalues[nodes - 1], growth.train_mse[nodes],
                            growth.validation_mse[nodes], test_cell(nodes), growth.held_out_mse[nodes],
                            analysis.alignment[nodes - 1], node.epochs, node.converged ? "" : "  not converged");
    }
    return text;
}

std::string plots_of(const Analysis& analysis) {
    const Growth& growth = analysis.network.growth();
    const std::span eigenvalues = analysis.spectrum.eigenvalues;
    if (eigenvalues.front() == 0) return "";
    const auto possible = std::min<std::size_t>(eigenvalues.size(), growth.rows.training - 1);
    std::string text =
        "\nEigenvalues (log scale)\n" + plot_bars(eigenvalues.first(possible), 1, analysis.dimension.spectrum);
    if (analysis.dimension.network > 0)
        text += "\nHeld-out MSE by number of nodes (log scale)\n" +
                plot_bars(growth.held_out_mse, 0, analysis.dimension.network);
    return text;
}

/// A paragraph in lines of under 100 characters.
std::string wrapped(std::string text) {
    constexpr std::size_t kLine = 99;
    for (std::size_t start = 0; text.size() - start > kLine;) {
        const std::size_t end = text.rfind(' ', start + kLine);
        if (end == std::string::npos || end < start) break;
        text[end] = '\n';
        start = end + 1;
    }
    return text + '\n';
}

}  // namespace

std::vector<Index> variance_counts(const Analysis& analysis, Dtype dtype) {
    std::vector<Index> counts;
    for (const int percent : kVariancePercents)
        counts.push_back(components_for_variance(analysis.spectrum.eigenvalues, percent / 100.0, dtype));
    return counts;
}

std::string text_for(const Analysis& analysis, const Explanation& words, Dtype dtype) {
    const Dimension& dimension = analysis.dimension;
    std::string text = table_of_nodes(analysis) + plots_of(analysis);
    text += fmt::format("\nComponents for {}% of the variance: {}\n", fmt::join(kVariancePercents, "%, "),
                        fmt::join(variance_counts(analysis, dtype), ", "));
    text += fmt::format("\nIntrinsic dimension: {}\n", words.answer);
    text += fmt::format("  spectrum {:>4}  {}\n", dimension.spectrum, words.spectrum);
    text += fmt::format("  network  {:>4}  {}\n", dimension.network, words.network);
    if (dimension.manifold)
        text += fmt::format("\nAs a curved surface: {:.1f}, {}\n", *dimension.manifold, words.manifold);
    text += '\n';
    for (const std::string& note : words.notes) text += wrapped(note);
    return text;
}

}  // namespace lowdim::report
