#include "linalg/krylov.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim::methods::pca {
namespace {

/// Beside a gap, a variance is off by about the residual's square. Among crowded ones it can be off by a few times the
/// residual itself, which this keeps within 0.1%.
constexpr double kEnoughForVariances = 1e-4;

double default_tolerance(Dtype dtype) { return dtype == Dtype::f32 ? kEnoughForVariances : 1e-6; }

Solution iterate(Problem& problem, const PcaOptions& options, bool through_gram) {
    Backend& backend = problem.backend();
    const Columns& columns = problem.columns();
    const Matrix<double> gram = through_gram ? problem.gram(columns.working) : Matrix<double>();

    const auto converged = [&](const Convergence& now) {
        const bool is_last = now.sweeps >= options.max_sweeps;
        return now.residual <=
               options.tolerance.value_or(is_last ? kEnoughForVariances : default_tolerance(columns.dtype));
    };
    const Index count = std::get<Index>(options.keep);
    const Index size = through_gram ? gram.rows() : columns.size();
    const Stage stage(backend, "Lanczos");
    auto [axes, residual, sweeps] =
        leading_eigenpairs(backend, {.size = size,
                                     .count = count,
                                     .block = std::min(block_size(count), size),
                                     .seed = options.seed,
                                     .rounding = problem.precision() == Dtype::f32 && !through_gram ? 1e-7 : 1e-14,
                                     .multiply =
                                         [&](MatrixView<const double> vectors, MatrixView<double> out) {
                                             if (!through_gram) return problem.times_scatter(vectors, out);
                                             const Stage product(backend, "products",
                                                                 {2 * static_cast<double>(vectors.rows * size * size)});
                                             backend.gemm({vectors}, {gram}, out, 1, 0);
                                         },
                                     .should_stop =
                                         [&](double now, Index products) {
                                             return converged({now, products}) || products >= options.max_sweeps;
                                         }});
    const Convergence convergence{residual, sweeps};

    axes = truncated(std::move(axes), columns.most_axes, kEigenFloor);
    if (!through_gram) multiply(axes.values, 1 / static_cast<double>(columns.rows));
    return {through_gram ? problem.lifted(axes, columns.working) : axes, PcaSolver::randomized, convergence,
            converged(convergence)};
}

}  // namespace

Solution solve_randomized(Problem& problem, const PcaOptions& options, bool through_gram) {
    const Columns& columns = problem.columns();
    const auto resolved = [&](const Solution& solution) {
        double share = problem.precision() == Dtype::f32 ? 1e-3 : 1e-9;
        if (problem.precision() == Dtype::f32 && problem.has_exact_products() && !solution.axes.values.empty())
            share = std::max(kClearOfError * std::ranges::max(problem.gram_errors()) / solution.axes.values[0], 1e-9);
        return columns.resolve(solution.axes, std::get<Index>(options.keep), share);
    };
    const auto needs_all_axes = [&](const Solution& solution) {
        return remainder_of(problem, solution.axes, std::get<Index>(options.keep)) == Remainder::from_axes;
    };
    if (options.tolerance && *options.tolerance < default_tolerance(Dtype::f32)) problem.raise_precision();

    Solution solution = iterate(problem, options, through_gram);
    if (problem.precision() == Dtype::f32 && (!resolved(solution) || needs_all_axes(solution))) {
        problem.raise_precision();
        solution = iterate(problem, options, through_gram);
    }
    solution.accurate =
        !columns.lose(solution.axes, std::get<Index>(options.keep)) && !(columns.is_fine && needs_all_axes(solution));
    const bool has_limits = options.tolerance || options.max_sweeps != PcaOptions().max_sweeps;
    if (!has_limits && !solution.converged) solution.accurate = false;
    if (needs_rank(options) && !resolved(solution)) solution.axes = columns.above_rounding(solution.axes, false);
    return solution;
}

}  // namespace lowdim::methods::pca
