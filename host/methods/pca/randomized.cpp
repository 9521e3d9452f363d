#include "methods/directions.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/krylov.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/stage.hpp"

namespace lowdim::methods::pca {
namespace {

/// A variance is off by about the residual's square, so these leave it at the rounding of the data's precision.
double default_tolerance(Dtype dtype) { return dtype == Dtype::f32 ? 1e-4 : 1e-6; }

/// Where eigenvalues crowd, the tolerance can take hundreds of sweeps that add next to no variance. A caller who asked
/// for an approximation and named no tolerance gets this one instead, after as many sweeps as power iteration is
/// usually given. It still leaves each variance within 0.1%.
constexpr Convergence kGoodEnough{.residual = 5e-3, .sweeps = 8};

Solution iterate(Problem& problem, const PcaOptions& options, bool through_core) {
    backend::Backend& backend = problem.backend();
    const Columns& columns = problem.columns();
    const Matrix<double> core = through_core ? backend.storage->hold(problem.core(columns.working)) : Matrix<double>();

    const bool may_settle = options.solver == PcaSolver::randomized && !options.tolerance && !through_core;
    const auto converged = [&](const Convergence& now) {
        return now.residual <= options.tolerance.value_or(default_tolerance(columns.dtype)) ||
               (may_settle && now.sweeps >= kGoodEnough.sweeps && now.residual <= kGoodEnough.residual);
    };
    const Index count = std::get<Index>(options.keep);
    const Index size = through_core ? core.rows() : columns.size();
    const Stage stage(backend, "Lanczos");
    auto [axes, convergence] = leading_eigenpairs(
        backend,
        {.size = size,
         .count = count,
         .block = std::min(block_size(count), size),
         .seed = options.seed,
         .rounding = problem.precision() == Dtype::f32 && !through_core ? 1e-7 : 1e-14,
         .multiply =
             [&](MatrixView<const double> vectors, MatrixView<double> out) {
                 if (!through_core) return problem.times_scatter(vectors, out);
                 const Stage product(backend, "products", {2 * static_cast<double>(vectors.rows * size * size)});
                 backend.algebra->multiply_into({vectors}, {core}, out, 1, 0);
             },
         .should_stop = [&](const Convergence& now) { return converged(now) || now.sweeps >= options.max_sweeps; }});

    axes = truncated(std::move(axes), columns.most_axes, kEigenFloor);
    if (!through_core) multiply(axes.values, 1 / static_cast<double>(columns.rows));
    return {through_core ? problem.lifted(axes, columns.working) : axes, PcaSolver::randomized, convergence,
            converged(convergence)};
}

}  // namespace

Solution solve_randomized(Problem& problem, const PcaOptions& options, bool through_core) {
    const Columns& columns = problem.columns();
    const auto resolved = [&](const Solution& solution) {
        return columns.resolve(solution.axes, std::get<Index>(options.keep),
                               problem.precision() == Dtype::f32 ? 1e-3 : 1e-9);
    };
    const auto needs_all_axes = [&](const Solution& solution) {
        return remainder_of(problem, solution.axes, std::get<Index>(options.keep)) == Remainder::from_axes;
    };
    if (options.tolerance && *options.tolerance < default_tolerance(Dtype::f32)) problem.raise_precision();

    Solution solution = iterate(problem, options, through_core);
    if (problem.precision() == Dtype::f32 && (!resolved(solution) || needs_all_axes(solution))) {
        problem.raise_precision();
        solution = iterate(problem, options, through_core);
    }
    solution.accurate =
        !columns.lose(solution.axes, std::get<Index>(options.keep)) && !(columns.is_fine && needs_all_axes(solution));
    const bool has_limits = options.tolerance || options.max_sweeps != PcaOptions().max_sweeps;
    if (!has_limits && solution.convergence.value().residual > kGoodEnough.residual) solution.accurate = false;
    if (needs_rank(options) && !resolved(solution)) solution.axes = columns.above_rounding(solution.axes, false);
    return solution;
}

}  // namespace lowdim::methods::pca
