// The front of PCA: its checks, and the choice of a solver.
#include <array>
#include <cmath>

#include "methods/checks.hpp"
#include "methods/pca/auto_count.hpp"
#include "methods/pca/cost.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/rows.hpp"

namespace lowdim {
namespace {

using namespace methods::pca;

/// The core of wide samples is made from panels of columns, so those must all be in memory.
bool can_form_core(const backend::Backend& backend, const Samples& samples) {
    return core_fits(backend, std::min(samples.rows(), samples.columns())) &&
           (samples.columns() <= samples.rows() || methods::may_be_held(samples));
}

Pca fit_exactly(backend::Backend& backend, const Samples& samples, const PcaOptions& options) {
    const Index side = std::min(samples.rows(), samples.columns());
    if (!core_fits(backend, side)) throw OutOfMemory(core_too_large(side));
    Problem problem(backend, samples, options, options.solver != PcaSolver::svd);
    return assemble(problem, solve_exactly(problem, options), options);
}

/// The iteration's result, or an exact one if a variance may be off.
Pca finish(Problem& problem, const Samples& samples, const Solution& solution, const PcaOptions& options) {
    if (solution.accurate) return assemble(problem, solution, options);
    if (can_form_core(problem.backend(), samples)) return assemble(problem, solve_exactly(problem, options), options);
    if (!solution.converged)
        throw NumericalError("the randomized solver did not converge, and no exact fit has room; raise `max_sweeps`");
    throw NumericalError(
        fmt::format("the variances after component {} are lost in the randomized solver's rounding, and no exact fit "
                    "has room; `keep` fewer, or set `standardize` if the columns' units differ",
                    count_above(solution.axes, kLeastShare)));
}

Pca fit_randomized(backend::Backend& backend, const Samples& samples, const PcaOptions& options) {
    // The core then costs no more than four sweeps, and makes every sweep after it nearly free.
    const Index side = std::min(samples.rows(), samples.columns());
    const bool through_core = side <= 16 * block_size(std::get<Index>(options.keep)) && can_form_core(backend, samples);
    Problem problem(backend, samples, options, through_core);
    return finish(problem, samples, solve_randomized(problem, options, through_core), options);
}

/// Iterates for as long as that is cheaper than an exact fit, and then changes to one if it has to and can.
Pca fit_randomized_or_exactly(backend::Backend& backend, const Samples& samples, const PcaOptions& options,
                              std::optional<Index> affordable_sweeps) {
    PcaOptions limited = options;
    limited.max_sweeps = std::min(options.max_sweeps, affordable_sweeps.value_or(options.max_sweeps));
    Problem problem(backend, samples, options, false);
    const Solution solution = solve_randomized(problem, limited, false);
    if (affordable_sweeps && !solution.converged) return assemble(problem, solve_exactly(problem, options), options);
    return finish(problem, samples, solution, options);
}

Pca fit_automatically(backend::Backend& backend, const Samples& samples, const PcaOptions& options) {
    constexpr double kTooCheapToAvoid = 5e10;
    constexpr double kUsualSweeps = 10;
    const auto* count = std::get_if<Index>(&options.keep);
    if (count == nullptr) return fit_exactly(backend, samples, options);
    if (!can_form_core(backend, samples)) {
        return fit_randomized_or_exactly(backend, samples, options, std::nullopt);
    }
    const double exact = exact_cost(samples.rows(), samples.columns());
    const double sweeps = exact / sweep_cost(samples.rows(), samples.columns(), *count);
    if (exact < kTooCheapToAvoid || sweeps < kUsualSweeps) return fit_exactly(backend, samples, options);
    return fit_randomized_or_exactly(backend, samples, options, std::llround(sweeps));
}

}  // namespace

std::string_view name_of(PcaSolver solver) {
    constexpr std::array kNames{"auto", "covariance", "svd", "randomized"};
    return kNames.at(static_cast<std::size_t>(solver));
}

void check(const PcaOptions& options) {
    using methods::require;
    if (const auto* count = std::get_if<Index>(&options.keep)) {
        require(*count >= 1, "keep", *count, "at least 1");
    } else if (options.solver == PcaSolver::randomized && !std::holds_alternative<Auto>(options.keep)) {
        throw InvalidArgument(
            "`solver` is randomized, which finds only the leading components, so `keep` must be a count of them");
    }
    if (const auto* variance = std::get_if<Variance>(&options.keep)) {
        require(variance->share > 0 && variance->share <= 1, "variance", variance->share, "above 0 and at most 1");
    }
    const double tolerance = options.tolerance.value_or(0.5);
    require(tolerance > 0 && tolerance < 1, "tolerance", tolerance, "above 0 and below 1");
    require(options.max_sweeps >= 1, "max_sweeps", options.max_sweeps, "at least 1");
}

Pca fit_pca(const Device& device, const Samples& samples, const PcaOptions& options) {
    check(options);
    backend::Backend& backend = device.backend();
    methods::check_samples(backend, samples);
    check_count(options.keep, samples.rows(), samples.columns());
    if (std::holds_alternative<Auto>(options.keep)) {
        const AutoCount counted(methods::SharedRows(backend, samples), options);
        return counted.annotated(fit_pca(device, counted.rows.share(), counted.options));
    }
    switch (options.solver) {
        case PcaSolver::automatic: return fit_automatically(backend, samples, options);
        case PcaSolver::randomized: return fit_randomized(backend, samples, options);
        default: return fit_exactly(backend, samples, options);
    }
}

}  // namespace lowdim
