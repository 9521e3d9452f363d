// The front of PCA (Pearson, 1901; Hotelling, 1933): its checks, and the choice of a solver.
#include <array>
#include <cmath>

#include "methods/gaps/fit.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/pca/used_columns.hpp"

namespace lowdim {
namespace {

using namespace methods;
using namespace methods::pca;
using Fitted = std::shared_ptr<PcaState>;

/// The times of a fit's steps on some device.
struct Estimate {
    double values() const {
        return nonzeros ? static_cast<double>(*nonzeros) * costs.sparse_value
                        : static_cast<double>(rows) * static_cast<double>(columns);
    }
    double gram() const {
        if (!nonzeros) return values() * static_cast<double>(order) * costs.gram_term;
        if (order < columns) return 2 * products(order);
        const backend::Extent extent{static_cast<double>(rows), static_cast<double>(columns),
                                     static_cast<double>(*nonzeros)};
        return std::min(costs.dense_pairs(extent), costs.sparse_pairs(extent));
    }
    double exact() const { return gram() + costs.eigensolver(order); }

    /// The two products of a sweep of `randomized`.
    double products(Index count) const {
        return values() * (4 * static_cast<double>(block_size(count)) + costs.swept_value);
    }

    /// A whole sweep, which also keeps the basis orthogonal, and solves its eigenproblem.
    double sweep(Index count) const {
        const Index block = block_size(count);
        return products(count) +
               100 * static_cast<double>((nonzeros ? order : columns) * block) * static_cast<double>(block) +
               costs.sweep + costs.eigensolver(4 * block);
    }

    /// Whether the Gram matrix costs no more than a few sweeps. It makes every sweep after it nearly free.
    bool repays_gram(Index count) const { return gram() <= (nonzeros ? 8 : 4) * products(count); }

    Index rows;
    Index columns;
    Index order;
    backend::Costs costs{};
    std::optional<Index> nonzeros{};
};

Estimate estimate_for(const Operator& rows) {
    return {rows.rows(), rows.columns(), rows.gram_order(), rows.backend().costs(rows.dtype(), rows.gram_order()),
            rows.nonzeros()};
}

constexpr double kUsualSweeps = 10;

bool can_form_gram(const Operator& rows) {
    return gram_fits(rows.backend(), rows.gram_order()) && (!rows.is_wide() || rows.may_be_held() || rows.nonzeros());
}

Fitted fit_exactly(Operator& rows, const PcaOptions& options) {
    check_gram_fits(rows.backend(), rows.gram_order(), rows.nonzeros().has_value());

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
    // Wide rows and their Gram matrix give different iterates, so there every device chooses as the CPU does.
    Estimate time = estimate_for(rows);
    if (rows.is_wide()) time.costs = {};
    const bool through_gram = time.repays_gram(std::get<Index>(options.keep)) && can_form_gram(rows);
    Problem problem(rows, options, through_gram);
    return finish(problem, rows, solve_randomized(problem, options, through_gram), options);
}

/// Iterates for as long as that is cheaper than an exact fit, and then changes to one if it has to and can.
Fitted fit_randomized_or_exactly(Operator& rows, const PcaOptions& options, std::optional<Index> affordable_sweeps,
                                 bool through_gram) {
    PcaOptions limited = options;
    limited.max_sweeps = std::min(options.max_sweeps, affordable_sweeps.value_or(options.max_sweeps));
    Problem problem(rows, options, through_gram);
    const Solution solution = solve_randomized(problem, limited, through_gram);
    if (affordable_sweeps && !solution.converged) return assemble(problem, solve_exactly(problem, options), options);
    return finish(problem, rows, solution, options);
}

Fitted fit_automatically(Operator& rows, const PcaOptions& options) {
    constexpr double kTooCheapToAvoid = 5e10;
    const auto* count = std::get_if<Index>(&options.keep);
    if (count == nullptr) return fit_exactly(rows, options);
    if (!can_form_gram(rows)) return fit_randomized_or_exactly(rows, options, std::nullopt, false);

    // Iterating on the Gram matrix saves only its eigensolver.
    const Estimate time = estimate_for(rows);
    const bool through_gram = time.repays_gram(*count);
    const double saved = through_gram ? time.costs.eigensolver(time.order) : time.exact();
    const double sweeps =
        saved / (through_gram ? Estimate{time.order, time.order, time.order, time.costs} : time).sweep(*count);
    if (saved < kTooCheapToAvoid || sweeps < kUsualSweeps) return fit_exactly(rows, options);
    return fit_randomized_or_exactly(rows, options, std::llround(sweeps), through_gram);
}

Fitted fit_whole_rows(Group& group, const SharedRows& rows, const PcaOptions& options) {
    if (std::holds_alternative<Auto>(options.keep))
        return fit_with_auto_count(screen(rows, {.seed = options.seed}), options);
    if (rows.is_weighted() || options.rotate != Rotation::none) return solve_together(rows, options);
    const auto* count = std::get_if<Index>(&options.keep);
    const Samples& share = rows.share();
    const Index fewest = count != nullptr            ? *count
                         : options.keep.index() == 0 ? std::min(share.rows(), share.columns())
                                                     : 1;
    return std::static_pointer_cast<PcaState>(
        on_used_columns(group, rows.backend(), share, fewest, [&](const Samples& used) {
            return solve_together({group, rows.backend(), used, options.progress}, options);
        }));
}

/// Wide rows' Gram matrix has no room for hidden scatter. Nearly all of it lies across the components, and is put
/// there.
void add_to_noise(const HiddenScatter& hidden, Index rows, PcaState& pca) {
    const Index across = most_components(pca.rows, pca.count(), pca.columns()) - pca.n_components();
    if (across == 0) return;
    double variance = 0;
    for (Index j = 0; j < pca.columns(); ++j) {
        const double scale = pca.standardization.scale[j];
        variance += std::pow(hidden.own[j] / scale, 2);
        for (Index k = 0; k < hidden.shared.rows(); ++k) variance += std::pow(hidden.shared(k, j) / scale, 2);
    }
    const double shown = pca.total_variance();
    pca.noise_variance += variance / static_cast<double>(rows * across) * pca.count() / (pca.count() - 1);
    if (shown > 0) multiply(pca.explained_variance_ratio, shown / pca.total_variance());
}

/// Nothing, if the rows have no gaps.
Fitted fit_with_gaps(const SharedRows& rows, const PcaOptions& options) {
    const auto* count = std::get_if<Index>(&options.keep);
    check_count(options.keep, std::max<Index>(rows.rows(), std::llround(count_of(rows))), rows.columns());
    const GapOptions wanted{options.min_cells, count != nullptr ? std::optional(*count) : std::nullopt,
                            options.standardize, options.seed};
    const std::optional<Cells> cells = find_gaps(rows, wanted);
    if (!cells) return nullptr;

    const auto with_model_of = [](GapFit gaps, Fitted state) {
        state->gaps = std::move(gaps.fit.model);
        state->warnings.insert(state->warnings.end(), gaps.warnings.begin(), gaps.warnings.end());
        return state;
    };
    if (std::holds_alternative<Auto>(options.keep)) {
        auto [screened, gaps] = screen_with_gaps(rows, *cells, {.seed = options.seed});
        return with_model_of(std::move(gaps), fit_with_auto_count(std::move(screened), options));
    }
    GapFit gaps = fit_gaps(*cells, wanted);
    const Completed whole = complete(rows, *cells, gaps.fit);
    const bool is_wide = cells->rows < rows.columns();
    const Fitted state = solve_together(whole.rows, options, is_wide ? nullptr : &whole.hidden);
    if (is_wide) add_to_noise(whole.hidden, cells->rows, *state);
    return with_model_of(std::move(gaps), state);
}

}  // namespace

Fitted methods::pca::solve_together(const SharedRows& rows, const PcaOptions& options, const HiddenScatter* hidden) {
    const auto lead = [&](SharedRows&& own) {
        Fitted state;
        own.lead([&] { state = solve(own, options); });
        return state;
    };
    SharedRows kept = rows.without_weightless();
    if (!kept.is_weighted() && hidden == nullptr) return lead(std::move(kept));
    return lead(WeightedRows(kept, backend::Partition(kept.rows()), hidden));
}

Fitted methods::pca::solve(Operator& rows, const PcaOptions& options) {
    check_count(options.keep, std::max<Index>(rows.rows(), std::llround(rows.count())), rows.columns());
    switch (options.solver) {
        case PcaSolver::automatic: return fit_automatically(rows, options);
        case PcaSolver::randomized: return fit_randomized(rows, options);
        default: return fit_exactly(rows, options);
    }
}

std::string_view name_of(PcaSolver solver) {
    constexpr std::array kNames{"auto", "covariance", "svd", "randomized"};
    return kNames.at(static_cast<std::size_t>(solver));
}

std::string_view name_of(Rotation rotation) { return rotation == Rotation::varimax ? "varimax" : "none"; }

void check(const PcaOptions& options) {
    check_gap_options(options.missing, options.min_cells);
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
    return fit_together<Pca>(group, [&]() -> std::shared_ptr<ModelState> {
        check(options);
        const SharedRows rows =
            SharedRows(group, backend_of(device), share, options.progress).weighted(options.weights);
        Fitted state = options.missing == Missing::fit ? fit_with_gaps(rows, options) : nullptr;
        if (!state) state = fit_whole_rows(group, rows, options);
        if (state) state->takes_gaps = options.missing == Missing::fit;
        return state;
    });
}

Pca fit_pca(const Device& device, const Samples& samples, const PcaOptions& options) {
    return fit_pca(Group::alone(), device, samples, options);
}

double fit_operations(const Samples& samples, const PcaOptions& options) {
    constexpr double kForGaps = 5e3;  // for each value: some ten sweeps with ten factors
    if (options.missing == Missing::fit)
        return kForGaps * static_cast<double>(samples.rows() * samples.columns()) +
               fit_operations(samples, PcaOptions{options.keep});
    const auto* count = std::get_if<Index>(&options.keep);
    const Estimate time{samples.rows(),
                        samples.columns(),
                        std::min(samples.rows(), samples.columns()),
                        {},
                        samples.is_sparse() ? std::optional(samples.nonzeros()) : std::nullopt};
    if (count == nullptr || *count > samples.columns() || options.solver == PcaSolver::covariance ||
        options.solver == PcaSolver::svd)
        return time.exact();
    return std::min(time.exact(), kUsualSweeps * time.sweep(*count));
}

}  // namespace lowdim
