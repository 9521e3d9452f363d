// What PCA and truncated SVD share: their options, and the account of a model.
#pragma once

#include <numeric>

#include "cli/methods/method.hpp"
#include "cli/score.hpp"

namespace lowdim::cli {

/// --recall, and how that is measured.
struct RecallRequest {
    CLI::Option* add_to(CLI::App& app) {
        CLI::Option* option = add_number<double>(
            app, "--recall", recall,
            "Keep the fewest components with which held-out rows keep this share of their neighbours");
        for (CLI::Option* other : add_scoring(app, scoring, "euclidean")) other->needs(option);
        return option;
    }

    void prepare(const Group& ranks, const PcaOptions& fit = {}) const {
        if (!recall) return;
        check_recall(*recall, fit);
        check(scoring);
        if (ranks.size() > 1)
            refuse("recall", "needs all the rows: choose the size with lowdim, and give it as `keep`");
    }

    /// `options` are the fit's, with the job's settings.
    std::optional<SizeChoice> choose(const Job& job, const auto& options) const {
        if (!recall) return std::nullopt;
        ScoreOptions settled = scoring;
        std::tie(settled.seed, settled.progress) = std::tie(options.seed, options.progress);
        return choose_size(job.device, job.samples(), options, *recall, settled);
    }

    std::optional<double> recall;
    ScoreOptions scoring;
};

/// --tolerance and --max-sweeps.
using IterationOptions = std::array<const CLI::Option*, 2>;

IterationOptions add_solver(CLI::App& app, auto& options) {
    add_named(app, "--solver", options.solver, "auto picks by shape and cost",
              {PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized});
    return {add_number<double>(app, "--tolerance", options.tolerance,
                               "randomized: the residual to reach [1e-4 for f32, 1e-6 for f64]"),
            add_number<Index>(app, "--max-sweeps", options.max_sweeps, "randomized: the most sweeps")};
}

inline void refuse_if_exact(const IterationOptions& options, PcaSolver solver) {
    if (solver == PcaSolver::automatic || solver == PcaSolver::randomized) return;
    refuse_if_given({options[0], options[1]}, "has no effect on an exact fit");
}

Json describe_components(const auto& model, const Json& more = Json::object()) {
    Json result{{"rows", model.rows()}, {"solver", name_of(model.solver())}};
    result.update(more);
    if (const auto convergence = model.convergence()) {
        result["residual"] = convergence->residual;
        result["sweeps"] = convergence->sweeps;
    }
    result["explained_variance"] = model.explained_variance();
    result["explained_variance_ratio"] = model.explained_variance_ratio();
    result["singular_values"] = model.singular_values();
    return result;
}

/// The table has these `values` beside the shares of the variance.
void print_components(const auto& model, std::string_view title, std::string_view heading,
                      std::span<const double> values) {
    const std::span ratios = model.explained_variance_ratio();
    std::vector<double> cumulative(ratios.size());
    std::partial_sum(ratios.begin(), ratios.end(), cumulative.begin());
    fmt::print("{}, with {:.2f}% of the variance\n", title, cumulative.empty() ? 0 : 100 * cumulative.back());
    fmt::print("fitted on {} rows by the {} solver", model.rows(), name_of(model.solver()));
    if (const auto convergence = model.convergence()) {
        fmt::print(", to a residual of {:.1e} in {} sweeps", convergence->residual, convergence->sweeps);
    }
    const std::size_t width = std::max<std::size_t>(14, heading.size() + 2);
    fmt::print("\n\n{:>9}{:>{}}{:>10}{:>12}\n", "component", heading, width, "share", "cumulative");
    print_abridged(model.n_components(), [&](Index k) {
        return fmt::format("{:>9}{:>{}.6g}{:>9.2f}%{:>11.2f}%", k + 1, values[k], width, 100 * ratios[k],
                           100 * cumulative[k]);
    });
}

}  // namespace lowdim::cli
