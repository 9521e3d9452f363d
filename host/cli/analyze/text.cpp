#include <fmt/format.h>

#include <algorithm>

#include "cli/analyze/output.hpp"
#include "cli/analyze/plot.hpp"

namespace lowdim::cli {
namespace {

void print_summary(const AnalysisRun& run) {
    const SplitCounts& rows = run.analysis.network.growth().rows;
    fmt::print("{}: {} training, {} validation{} rows\n", run.job.describe_data(), rows.training, rows.validation,
               rows.test > 0 ? fmt::format(", {} test", rows.test) : "");
    fmt::print("read in {:.3f} s, analyzed in {:.3f} s on {} with the {} optimizer\n", run.job.seconds.read,
               run.job.seconds.fit, run.job.device.info().id, run.optimizer);
}

void print_nodes(const Analysis& analysis) {
    const Growth& growth = analysis.network.growth();
    const auto test_cell = [&](Index nodes) {
        return growth.test_mse.empty() ? "" : fmt::format("{:>12.6g}", growth.test_mse[nodes]);
    };
    fmt::print("\n{:>5}{:>12}{:>12}{:>16}{}{:>14}{:>10}{:>8}\n", "nodes", "eigenvalue", "train MSE", "validation MSE",
               growth.test_mse.empty() ? "" : "    test MSE", "held-out MSE", "|cos|", "epochs");
    fmt::print("{:>5}{:>12}{:>12.6g}{:>16.6g}{}{:>14.6g}\n", 0, "", growth.train_mse[0], growth.validation_mse[0],
               test_cell(0), growth.held_out_mse[0]);
    for (Index nodes = 1; nodes <= analysis.dimension.network; ++nodes) {
        const NodeTraining& node = growth.nodes[nodes - 1];
        fmt::print("{:>5}{:>12.6g}{:>12.6g}{:>16.6g}{}{:>14.6g}{:>10.6f}{:>8}{}\n", nodes,
                   analysis.spectrum.eigenvalues[nodes - 1], growth.train_mse[nodes], growth.validation_mse[nodes],
                   test_cell(nodes), growth.held_out_mse[nodes], analysis.alignment[nodes - 1], node.epochs,
                   node.converged ? "" : "  not converged");
    }
}

void print_plots(const AnalysisRun& run) {
    const Analysis& analysis = run.analysis;
    const Growth& growth = analysis.network.growth();
    const std::span eigenvalues = analysis.spectrum.eigenvalues;
    if (eigenvalues.front() == 0) return;
    const auto possible = std::min<std::size_t>(eigenvalues.size(), growth.rows.training - 1);
    fmt::print("\nEigenvalues (log scale)\n{}", plot_bars(eigenvalues.first(possible), 1, analysis.dimension.spectrum));
    if (analysis.dimension.network > 0) {
        fmt::print("\nHeld-out MSE by number of nodes (log scale)\n{}",
                   plot_bars(growth.held_out_mse, 0, analysis.dimension.network));
    }
}

/// Prints a paragraph in lines of under 100 characters.
void print_wrapped(std::string_view text) {
    constexpr std::size_t kWidth = 99;
    for (std::size_t end = 0; text.size() > kWidth && (end = text.rfind(' ', kWidth)) != std::string_view::npos;
         text.remove_prefix(end + 1))
        fmt::print("{}\n", text.substr(0, end));
    fmt::print("{}\n", text);
}

void print_answer(const AnalysisRun& run) {
    const Dimension& dimension = run.analysis.dimension;
    std::vector<Index> counts;
    for (const int percent : kVariancePercents) counts.push_back(run.components_for(percent));
    fmt::print("\nComponents for {}% of the variance: {}\n", fmt::join(kVariancePercents, "%, "),
               fmt::join(counts, ", "));

    const Explanation words = explain(run.analysis, run.job.table.column_names);
    fmt::print("\nIntrinsic dimension: {}\n", words.answer);
    fmt::print("  spectrum {:>4}  {}\n", dimension.spectrum, words.spectrum);
    fmt::print("  network  {:>4}  {}\n", dimension.network, with_flags(words.network));
    if (dimension.manifold) fmt::print("\nAs a curved surface: {:.1f}, {}\n", *dimension.manifold, words.manifold);
    fmt::print("\n");
    for (const std::string& note : words.notes) print_wrapped(note);
    if (!run.command.empty()) fmt::print("To reduce it: {}\n", run.command);
}

}  // namespace

void print_as_text(const AnalysisRun& run) {
    print_summary(run);
    print_nodes(run.analysis);
    print_plots(run);
    print_answer(run);
}

}  // namespace lowdim::cli
