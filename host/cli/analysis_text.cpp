#include <fmt/format.h>

#include <algorithm>

#include "cli/analysis_output.hpp"
#include "cli/plot.hpp"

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
    fmt::print("\n{:>5}{:>12}{:>12}{:>16}{}{:>10}{:>8}\n", "nodes", "eigenvalue", "train MSE", "validation MSE",
               growth.test_mse.empty() ? "" : "    test MSE", "|cos|", "epochs");
    fmt::print("{:>5}{:>12}{:>12.6g}{:>16.6g}{}\n", 0, "", growth.train_mse[0], growth.validation_mse[0], test_cell(0));
    for (Index nodes = 1; nodes <= analysis.dimension.network; ++nodes) {
        const NodeTraining& node = growth.nodes[nodes - 1];
        fmt::print("{:>5}{:>12.6g}{:>12.6g}{:>16.6g}{}{:>10.6f}{:>8}{}\n", nodes,
                   analysis.spectrum.eigenvalues[nodes - 1], growth.train_mse[nodes], growth.validation_mse[nodes],
                   test_cell(nodes), analysis.alignment[nodes - 1], node.epochs,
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
        fmt::print("\nValidation MSE by number of nodes (log scale)\n{}", plot_bars(growth.validation_mse, 0));
    }
}

std::string spectrum_reason(const Analysis& analysis) {
    if (!analysis.dimension.clear) return "no clear gap; these eigenvalues each hold 0.1% of the variance";
    const Index k = analysis.dimension.spectrum;
    const double before = analysis.spectrum.eigenvalues[k - 1];
    const double after = analysis.spectrum.eigenvalues[k];
    if (after < 1e-6 * before) return fmt::format("a clear gap: after eigenvalue {} there is next to nothing", k);
    return fmt::format("a clear gap: eigenvalue {} is {:.0f} times the next", k, before / after);
}

std::string_view network_reason(StopReason stop) {
    switch (stop) {
        case StopReason::min_gain: return "another node would gain less than --min-gain";
        case StopReason::max_nodes: return "stopped early by --max-nodes";
        case StopReason::exhausted: return "nothing is left to explain in the training rows";
    }
    return "";
}

void print_answer(const AnalysisRun& run) {
    const Dimension& dimension = run.analysis.dimension;
    std::vector<Index> counts;
    for (const int percent : kVariancePercents) counts.push_back(run.components_for(percent));
    fmt::print("\nComponents for {}% of the variance: {}\n", fmt::join(kVariancePercents, "%, "),
               fmt::join(counts, ", "));

    if (dimension.spectrum == dimension.network) {
        fmt::print("\nIntrinsic dimension: {}, both ways\n", dimension.network);
    } else {
        fmt::print("\nIntrinsic dimension: {} by the spectrum, {} by the network\n", dimension.spectrum,
                   dimension.network);
    }
    fmt::print("  spectrum {:>4}  {}\n", dimension.spectrum, spectrum_reason(run.analysis));
    fmt::print("  network  {:>4}  {}\n", dimension.network, network_reason(run.analysis.network.growth().stop));
    if (dimension.manifold) {
        fmt::print(
            "\nAs a curved surface: {:.1f}, by the two nearest neighbours among {} rows\n"
            "  This depends on the scale: noise as large as the distance between those rows adds to it.\n",
            *dimension.manifold, dimension.manifold_rows);
    }
}

}  // namespace

void print_as_text(const AnalysisRun& run) {
    print_summary(run);
    print_nodes(run.analysis);
    print_plots(run);
    print_answer(run);
}

}  // namespace lowdim::cli
