// The exact solvers. Each starts by its cheapest route, and takes more care only if a component that matters comes out
// near the rounding.
#include <cmath>

#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/pca/subspace.hpp"

namespace lowdim::methods::pca {
namespace {

Axes axes_of(Problem& problem, const backend::Scaling& scaling, PcaSolver solver) {
    backend::Backend& backend = problem.backend();
    const Index most = problem.columns().most_axes;
    return problem.lifted(
        solver == PcaSolver::svd
            ? truncated(singular_axes(backend, problem.root(scaling), kSvdFloor), most, kSvdFloor)
            : truncated(backend.algebra->decompose(problem.core(scaling), backend::Wanted::vectors), most, kEigenFloor),
        scaling);
}

/// Judges the rank on the z-scores, where no unit can hide a column. If QᵀΛQ is their covariance and D holds the
/// deviations, that of Z is BᵀB for B = Λ^½ Q D, whose SVD gives the axes.
Axes axes_by_z_scores(Problem& problem, const PcaOptions& options, PcaSolver solver) {
    const Columns& columns = problem.columns();
    Axes axes = axes_of(problem, columns.standard, solver);
    if (needs_rank(options)) axes = columns.above_rounding(axes, true);
    if (options.standardize) return axes;

    Matrix<double> root = axes.vectors(std::ssize(axes.values));
    for (Index k = 0; k < root.rows(); ++k) {
        for (Index j = 0; j < root.columns(); ++j) root(k, j) *= std::sqrt(axes.values[k]) * columns.deviations[j];
    }
    return singular_axes(problem.backend(), std::move(root), 0);
}

/// `automatic` pursues digits that nothing in the model depends on, unless the data is large and tall: there they take
/// several times as long as the fit.
bool wants_every_digit(const Problem& problem, const PcaOptions& options) {
    constexpr double kSmallJob = 2e9;
    const auto rows = static_cast<double>(problem.columns().rows);
    const auto columns = static_cast<double>(problem.columns().size());
    return options.solver == PcaSolver::automatic && problem.has_rows() &&
           (needs_rank(options) || rows < 10 * columns || rows * columns * columns < kSmallJob);
}

}  // namespace

Solution solve_exactly(Problem& problem, const PcaOptions& options) {
    const Columns& columns = problem.columns();
    PcaSolver solver = options.solver == PcaSolver::svd ? PcaSolver::svd : PcaSolver::covariance;
    if (solver == PcaSolver::svd) problem.raise_precision();
    const auto resolved = [&](const Axes& axes) {
        const Index needed = counts_by_rank(options.keep) ? columns.most_axes : count_for(options.keep, axes, columns);
        return columns.resolve(axes, needed, problem.precision());
    };

    Axes axes = axes_of(problem, columns.working, solver);
    if (resolved(axes)) return {axes, solver};

    const bool thorough = wants_every_digit(problem, options);
    if (problem.precision() == Dtype::f32 && (thorough || needs_rank(options) || problem.is_wide())) {
        problem.raise_precision();
        axes = axes_of(problem, columns.working, solver);
        if (resolved(axes)) return {axes, solver};
    }
    // Products in float64 already hold every digit that float32 data has.
    if (thorough && columns.dtype == Dtype::f64) solver = PcaSolver::svd;

    if (needs_rank(options) || columns.graded()) return {axes_by_z_scores(problem, options, solver), solver};
    return {thorough && solver == PcaSolver::svd ? axes_of(problem, columns.working, solver) : axes, solver};
}

}  // namespace lowdim::methods::pca
