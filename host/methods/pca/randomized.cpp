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

    const auto tolerance = [&](Index sweeps) {
        return options.tolerance.value_or(sweeps >= options.max_sweeps ? kEnoughForVariances
                                                                       : default_tolerance(columns.dtype));
    };
    const auto multiply_once = [&](MatrixView<const double> vectors, MatrixView<double> out) {
        if (!through_gram) return problem.multiply_by_data(vectors, out);
        const Stage product(backend, "products", {2 * static_cast<double>(vectors.rows * gram.rows() * gram.rows())});
        backend.gemm({vectors}, {gram}, out, 1, 0);
    };

    const Index count = std::get<Index>(options.keep);
    const bool is_of_rows = through_gram ? problem.is_wide() : problem.multiplies_rows();
    const Index size = is_of_rows ? columns.rows : columns.size();
    const Stage stage(backend, "Lanczos");
    auto [axes, residual, sweeps] = leading_eigenpairs(
        backend, {.size = size,
                  .count = count,
                  .block = std::min(block_size(count), size),
                  .narrow_block = problem.is_sparse() ? backend::kSparseLanes : 0,
                  .seed = options.seed,
                  .rounding = problem.precision() == Dtype::f32 && !through_gram ? 1e-7 : 1e-14,
                  .trace = columns.total_variance * (through_gram ? 1 : static_cast<double>(columns.rows)),
                  .multiply = multiply_once,
                  .tolerance = tolerance,
                  .max_sweeps = options.max_sweeps});
    const Convergence convergence{residual, sweeps};

    axes = truncated(std::move(axes), columns.most_axes, kEigenFloor);
    if (!through_gram) multiply(axes.values, 1 / static_cast<double>(columns.rows));
    return {is_of_rows ? problem.lifted(axes, columns.working) : axes, PcaSolver::randomized, convergence,
            residual <= tolerance(sweeps)};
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
