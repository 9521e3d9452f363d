// What PCA and truncated SVD share: their solvers' options, and the account of a model.
#pragma once

#include <numeric>

#include "cli/methods/method.hpp"

namespace lowdim::cli {

/// --tolerance and --max-sweeps.
using IterationOptions = std::array<const CLI::Option*, 2>;

IterationOptions add_solver(CLI::App& app, auto& options) {
    std::vector<std::pair<std::string, PcaSolver>> solvers;
    for (const auto solver : {PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}) {
        solvers.emplace_back(name_of(solver), solver);
    }
    add_choice(app, "--solver", options.solver, "auto picks by shape and cost [auto]", solvers);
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
    fmt::print("{}, with {:.2f}% of the variance\n", title, 100 * cumulative.back());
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
