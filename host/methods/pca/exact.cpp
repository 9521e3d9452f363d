// The exact solvers. Each starts by its cheapest route, and takes more care only if a component that matters comes out
// near the rounding.
#include <cmath>

#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/stage.hpp"

namespace lowdim::methods::pca {
namespace {

Axes axes_of(Problem& problem, const backend::Scaling& scaling, PcaSolver solver) {
    backend::Backend& backend = problem.backend();
    const Columns& columns = problem.columns();
    const Index most = columns.most_axes;
    const Stage stage(backend, "eigensolver", eigenproblem_of(std::min(columns.rows, columns.size())));
    return problem.lifted(
        solver == PcaSolver::svd
            ? truncated(singular_axes(backend, problem.root(scaling), kSvdFloor), most, kSvdFloor)
            : truncated(backend.algebra->decompose(problem.core(scaling), backend::Wanted::vectors), most, kEigenFloor),
        scaling);
}

/// The axes that the model depends on.
Index wanted(const Axes& axes, const Columns& columns, const PcaOptions& options) {
    return counts_by_rank(options.keep) ? columns.most_axes : count_for(options.keep, axes, columns);
}

/// From the axes of the z-scores to those of Z. If QᵀΛQ is their covariance and D holds the deviations, that of Z is
/// BᵀB for B = Λ^½ Q D, whose SVD gives the axes.
Axes in_own_units(const Problem& problem, const Axes& axes) {
    const Columns& columns = problem.columns();
    Matrix<double> root = axes.vectors(std::ssize(axes.values));
    for (Index k = 0; k < root.rows(); ++k) {
        for (Index j = 0; j < root.columns(); ++j) root(k, j) *= std::sqrt(axes.values[k]) * columns.deviations[j];
    }
    return singular_axes(problem.backend(), std::move(root), 0);
}

/// Judges the rank on the z-scores, where no unit can hide a column.
Solution solve_by_z_scores(Problem& problem, const PcaOptions& options, PcaSolver solver) {
    const Columns& columns = problem.columns();
    const Axes standard = axes_of(problem, columns.standard, solver);
    Solution solution{needs_rank(options) ? columns.above_rounding(standard, true) : standard, solver};
    if (!options.standardize) solution.axes = in_own_units(problem, solution.axes);
    if (solver != PcaSolver::svd) {
        solution.lost_from =
            columns.first_lost(standard, wanted(solution.axes, columns, options), problem.precision(), true);
    }
    return solution;
}

/// On large, tall data every digit takes several times as long as the fit. So there they are pursued only for the rank,
/// or for a component that was asked for and would be lost.
bool wants_every_digit(const Problem& problem, const PcaOptions& options, bool loses_one) {
    constexpr double kSmallJob = 2e9;
    const auto rows = static_cast<double>(problem.columns().rows);
    const auto columns = static_cast<double>(problem.columns().size());
    const bool keeps_all = std::holds_alternative<std::monostate>(options.keep);
    return problem.has_rows() && (needs_rank(options) || (loses_one && !keeps_all) || rows < 10 * columns ||
                                  rows * columns * columns < kSmallJob);
}

}  // namespace

Solution solve_exactly(Problem& problem, const PcaOptions& options) {
    const Columns& columns = problem.columns();
    const auto solve = [&](PcaSolver solver) {
        if (solver == PcaSolver::svd) problem.raise_precision();
        Solution solution{axes_of(problem, columns.working, solver), solver};
        if (solver != PcaSolver::svd) {
            solution.lost_from =
                columns.first_lost(solution.axes, wanted(solution.axes, columns, options), problem.precision());
        }
        return solution;
    };
    const auto resolved = [&](const Solution& solution) {
        return columns.resolve(solution.axes, wanted(solution.axes, columns, options), problem.precision());
    };

    Solution solution = solve(options.solver == PcaSolver::svd ? PcaSolver::svd : PcaSolver::covariance);
    if (resolved(solution)) return solution;

    const bool thorough = wants_every_digit(problem, options, solution.lost_from.has_value());
    if (thorough && problem.precision() == Dtype::f32) {
        problem.raise_precision();
        solution = solve(solution.solver);
        if (resolved(solution)) return solution;
    }
    // Products in float64 already hold every digit that float32 data has.
    const bool turns_to_svd = thorough && options.solver == PcaSolver::automatic && columns.dtype == Dtype::f64;
    if (needs_rank(options) || columns.graded()) {
        return solve_by_z_scores(problem, options, turns_to_svd ? PcaSolver::svd : solution.solver);
    }
    return turns_to_svd ? solve(PcaSolver::svd) : solution;
}

}  // namespace lowdim::methods::pca
