// The exact solvers. Each starts by its cheapest route, and takes more care only if a component that matters comes out
// near the rounding.
#include <cmath>

#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim::methods::pca {
namespace {

/// The axes of the Gram matrix, which for wide data are still to be lifted.
Axes gram_axes(Problem& problem, const backend::Scaling& scaling, PcaSolver solver,
               const backend::Wanted& wanted = {}) {
    Backend& backend = problem.backend();
    const Columns& columns = problem.columns();
    const Index most = columns.most_axes;
    const Index order = problem.is_wide() ? columns.rows : columns.size();
    const Stage stage(backend, "eigensolver", eigenproblem_of(order));
    if (solver == PcaSolver::svd)
        return remembering(truncated(singular_axes(backend, problem.root(scaling), kSvdFloor), most, kSvdFloor));
    const auto [values, vectors] = backend.decompose(problem.gram(scaling), wanted);
    return remembering(truncated({values, vectors, std::ssize(values) < order}, most, kEigenFloor));
}

/// The axes that the model depends on.
Index wanted(const Axes& axes, const Columns& columns, const PcaOptions& options) {
    return counts_by_rank(options.keep) ? columns.most_axes : count_for(options.keep, axes, columns);
}

/// Whether products in float32 give the first `count` axes of the Gram matrix accurately. The errors of its entries are
/// nearly independent, so that of an eigenvalue is about Σ vⱼ² eⱼ, where v is its vector and eⱼ the error of entry (j,
/// j).
bool float32_suffices(const Problem& problem, const Axes& axes, Index count) {
    count = std::min(count, problem.columns().most_axes);
    if (count > std::ssize(axes.values)) return false;
    const std::vector<double> errors = problem.gram_errors();
    const Matrix<double> vectors = axes.vectors(count);
    for (Index k = 0; k < count; ++k) {
        double error = 0;
        for (Index j = 0; j < vectors.columns(); ++j) error += vectors(k, j) * vectors(k, j) * errors[j];
        if (axes.values[k] < kClearOfError * error) return false;
    }
    return true;
}

/// The axes that must be right.
Index needed(const Problem& problem, const Axes& axes, const PcaOptions& options) {
    const Index count = wanted(axes, problem.columns(), options);
    return remainder_of(problem, axes, count) == Remainder::from_axes ? problem.columns().most_axes : count;
}

/// The limit of Q needs the other variances too, which cost a CPU next to nothing unless they are many.
backend::Wanted leading_axes(const Problem& problem, Index count, bool with_limits) {
    constexpr Index kFewAxes = 1024;
    const bool are_cheap = problem.backend().native() == Memory::host && problem.columns().most_axes <= kFewAxes;
    return {.at_once = count, .no_others = !with_limits && !are_cheap};
}

Solution solve_directly(Problem& problem, const PcaOptions& options, PcaSolver solver) {
    const Columns& columns = problem.columns();
    const auto* keep = std::get_if<Index>(&options.keep);
    Axes axes = gram_axes(problem, columns.working, solver,
                          keep != nullptr ? leading_axes(problem, *keep, options.limits) : backend::Wanted());
    if (axes.partial && needed(problem, axes, options) > std::ssize(axes.values))
        axes = gram_axes(problem, columns.working, solver);
    const Index count = needed(problem, axes, options);
    const bool accurate =
        solver == PcaSolver::svd ||
        (problem.precision() == Dtype::f32 ? float32_suffices(problem, axes, count) : !columns.lose(axes, count));
    return {.axes = problem.lifted(axes, columns.working), .solver = solver, .accurate = accurate};
}

/// Turns the axes of the z-scores into those of Z. If QᵀΛQ is their covariance and D holds the deviations, that of Z is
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
    const Axes standard = problem.lifted(gram_axes(problem, columns.standard, solver), columns.standard);
    Solution solution{needs_rank(options) ? columns.above_rounding(standard, true) : standard, solver};
    if (!options.standardize) solution.axes = in_own_units(problem, solution.axes);
    // In the columns' own units, any axis of the z-scores may hold a wanted variance, unless those are all far larger.
    const std::vector<double>& values = solution.axes.values;
    const Index count = std::min(needed(problem, solution.axes, options), columns.most_axes);
    const bool are_large =
        count > 0 && count <= std::ssize(values) && values[count - 1] > 100 * kLeastShare * standard.values.front();
    solution.accurate = solver == PcaSolver::svd || are_large ||
                        !columns.lose(standard, options.standardize ? count : columns.most_axes, true);
    return solution;
}

/// A small job is worth more digits than are promised. So is one whose sweep is a small part of it.
bool is_small(const Problem& problem) {
    const auto rows = static_cast<double>(problem.columns().rows);
    const auto columns = static_cast<double>(problem.columns().size());
    return problem.has_rows() && (rows < 10 * columns || rows * columns * columns < 2e9);
}

/// The share of the largest variance below which one that is wanted calls for a finer route.
double least_share(const Problem& problem, const PcaOptions& options) {
    if (problem.precision() == Dtype::f64) return 1e-9;
    return needs_rank(options) || (is_small(problem) && !problem.has_exact_products()) ? 1e-4 : kLeastShare;
}

}  // namespace

Solution solve_exactly(Problem& problem, const PcaOptions& options) {
    const Columns& columns = problem.columns();
    const auto is_settled = [&](const Solution& solution) {
        return solution.accurate &&
               columns.resolve(solution.axes, wanted(solution.axes, columns, options), least_share(problem, options));
    };

    if (options.solver == PcaSolver::svd) problem.raise_precision();
    Solution solution =
        solve_directly(problem, options, options.solver == PcaSolver::svd ? PcaSolver::svd : PcaSolver::covariance);
    if (!is_settled(solution) && problem.precision() == Dtype::f32) {
        if (!problem.has_rows()) return {.axes = solution.axes, .solver = solution.solver, .accurate = false};
        problem.raise_precision();
        solution = solve_directly(problem, options, solution.solver);
    }
    if (is_settled(solution)) return solution;

    const bool by_z_scores = needs_rank(options) || columns.graded();
    const auto solve = by_z_scores ? solve_by_z_scores : solve_directly;
    const bool prefers_svd = (needs_rank(options) || is_small(problem)) && options.solver == PcaSolver::automatic &&
                             columns.dtype == Dtype::f64;
    if (prefers_svd && problem.has_root()) return solve(problem, options, PcaSolver::svd);
    if (by_z_scores) solution = solve_by_z_scores(problem, options, solution.solver);
    if (!solution.accurate && problem.has_root()) return solve(problem, options, PcaSolver::svd);
    // A scatter with no root has been shown to lose nothing on the scale of its z-scores.
    if (!solution.accurate && !by_z_scores) solution = solve_by_z_scores(problem, options, solution.solver);
    solution.accurate = true;
    return solution;
}

}  // namespace lowdim::methods::pca
