// The front of PCA (Pearson, 1901; Hotelling, 1933): its checks, and the choice of a solver.
#include <array>
#include <cmath>

#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {
namespace {

using namespace methods;
using namespace methods::pca;
using Fitted = std::shared_ptr<PcaState>;

/// The time of a dense eigensolver, which is bound by memory, in operations at the rate of a large matrix product.
double eigensolver_cost(Index order) { return 20 * std::pow(order, 3); }

/// The time of an exact fit, in the same unit.
double exact_cost(Index rows, Index columns, Index order) {
    return static_cast<double>(rows) * static_cast<double>(columns * order) + eigensolver_cost(order);
}

/// The time of one sweep of `randomized`: its two products, keeping the basis orthogonal, and its eigenproblem.
double sweep_cost(Index rows, Index columns, Index count) {
    const Index block = block_size(count);
    return static_cast<double>(columns * block) * static_cast<double>(4 * rows + 100 * block) +
           eigensolver_cost(4 * block);
}

constexpr double kUsualSweeps = 10;

bool can_form_gram(const Operator& rows) {
    return gram_fits(rows.backend(), rows.gram_order()) && (!rows.is_wide() || rows.may_be_held());
}

Fitted fit_exactly(Operator& rows, const PcaOptions& options) {
    check_gram_fits(rows.backend(), rows.gram_order());

    Problem problem(rows, options, options.solver != PcaSolver::svd);
    return assemble(problem, solve_exactly(problem, options), options);
}

/// The iteration's result, or an exact one if a variance may be off.
Fitted finish(Problem& problem, const Operator& rows, const Solution& solution, const PcaOptions& options) {
    if (solution.accurate) return assemble(problem, solution, options);
    if (can_form_gram(rows)) return assemble(problem, solve_exactly(problem, options), options);
    if (!solution.converged)
        throw NumericalError("the randomized solver did not converge, and no exact fit has room; raise `max_sweeps`");
    fail<NumericalError>(
        "the variances after component {} are lost in the randomized solver's rounding, and no exact fit has room; "
        "`keep` fewer, or set `standardize` if the columns' units differ",
        count_above(solution.axes, kLeastShare));
}

Fitted fit_randomized(Operator& rows, const PcaOptions& options) {
    // The Gram matrix then costs no more than four sweeps, and makes every sweep after it nearly free.
    const bool through_gram =
        rows.gram_order() <= 16 * block_size(std::get<Index>(options.keep)) && can_form_gram(rows);
    Problem problem(rows, options, through_gram);
    return finish(problem, rows, solve_randomized(problem, options, through_gram), options);
}

/// Iterates for as long as that is cheaper than an exact fit, and then changes to one if it has to and can.
Fitted fit_randomized_or_exactly(Operator& rows, const PcaOptions& options, std::optional<Index> affordable_sweeps) {
    PcaOptions limited = options;
    limited.max_sweeps = std::min(options.max_sweeps, affordable_sweeps.value_or(options.max_sweeps));
    Problem problem(rows, options, false);
    const Solution solution = solve_randomized(problem, limited, false);
    if (affordable_sweeps && !solution.converged) return assemble(problem, solve_exactly(problem, options), options);
    return finish(problem, rows, solution, options);
}

Fitted fit_automatically(Operator& rows, const PcaOptions& options) {
    constexpr double kTooCheapToAvoid = 5e10;
    const auto* count = std::get_if<Index>(&options.keep);
    if (count == nullptr) return fit_exactly(rows, options);
    if (!can_form_gram(rows)) return fit_randomized_or_exactly(rows, options, std::nullopt);
    const double exact = exact_cost(rows.rows(), rows.columns(), rows.gram_order());
    const double sweeps = exact / sweep_cost(rows.rows(), rows.columns(), *count);
    if (exact < kTooCheapToAvoid || sweeps < kUsualSweeps) return fit_exactly(rows, options);
    return fit_randomized_or_exactly(rows, options, std::llround(sweeps));
}

Fitted solve(Operator& rows, const PcaOptions& options) {
    check_count(options.keep, rows.rows(), rows.columns());
    switch (options.solver) {
        case PcaSolver::automatic: return fit_automatically(rows, options);
        case PcaSolver::randomized: return fit_randomized(rows, options);
        default: return fit_exactly(rows, options);
    }
}

}  // namespace

std::string_view name_of(PcaSolver solver) {
    constexpr std::array kNames{"auto", "covariance", "svd", "randomized"};
    return kNames.at(static_cast<std::size_t>(solver));
}

void check(const PcaOptions& options) {
    if (const auto* count = std::get_if<Index>(&options.keep)) {
        require(*count >= 1, "keep", *count, "at least 1");
    } else if (options.solver == PcaSolver::randomized && !std::holds_alternative<Auto>(options.keep)) {
        refuse("solver", "is randomized, which finds only the leading components, so `keep` must be a count of them");
    }
    if (const auto* variance = std::get_if<Variance>(&options.keep)) {
        require(variance->share > 0 && variance->share <= 1, "variance", variance->share, "above 0 and at most 1");
    }
    const double tolerance = options.tolerance.value_or(0.5);
    require(tolerance > 0 && tolerance < 1, "tolerance", tolerance, "above 0 and below 1");
    require(options.max_sweeps >= 1, "max_sweeps", options.max_sweeps, "at least 1");
}

Pca fit_pca(Group& group, const Device& device, const Samples& share, const PcaOptions& options) {
    return fit_together<Pca>(group, [&] {
        check(options);
        SharedRows rows(group, backend_of(device), share, options.progress);
        if (std::holds_alternative<Auto>(options.keep)) return fit_with_auto_count(rows, options, solve);
        Fitted state;
        rows.lead([&] { state = solve(rows, options); });
        return state;
    });
}

Pca fit_pca(const Device& device, const Samples& samples, const PcaOptions& options) {
    return fit_pca(Group::alone(), device, samples, options);
}

double fit_operations(const Samples& samples, const PcaOptions& options) {
    const auto* count = std::get_if<Index>(&options.keep);
    const double exact = exact_cost(samples.rows(), samples.columns(), std::min(samples.rows(), samples.columns()));
    if (count == nullptr || *count > samples.columns() || options.solver == PcaSolver::covariance ||
        options.solver == PcaSolver::svd)
        return exact;
    return std::min(exact, kUsualSweeps * sweep_cost(samples.rows(), samples.columns(), *count));
}

}  // namespace lowdim
