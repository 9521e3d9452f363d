#include <cmath>
#include <numeric>

#include "linalg/subspace.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/pca/state.hpp"

namespace lowdim::methods::pca {
namespace {

/// Components beyond the axes have no variance, and any orthonormal directions would do. These are drawn from a fixed
/// seed, so that solvers and devices agree on them too.
Matrix<double> components_of(Backend& backend, const Axes& axes, Index count) {
    Matrix<double> found = axes.vectors(std::min(count, std::ssize(axes.values)));
    if (found.rows() == count) return found;

    Matrix<double> components(count, found.columns());
    std::copy_n(found.data(), found.rows() * found.columns(), components.data());
    for (Index used = found.rows(); used < count;) {
        Matrix<double> drawn =
            backend.normals(0, stream(Purpose::null_components, used), count - used, found.columns());
        remove_span(backend, drawn, components.view().slice_rows(0, used));
        const Index added = extend_basis(backend, components, used, drawn);
        if (added == 0) throw NumericalError("the components cannot be completed to an orthonormal set");
        used += added;
    }
    return components;
}

std::vector<std::string> warnings_about(const Problem& problem, const Solution& solution, Index count,
                                        const PcaOptions& options) {
    const Columns& columns = problem.columns();
    std::vector<std::string> warnings;
    const Index rank = std::ssize(solution.axes.values);
    if (columns.total_variance == 0) {
        warnings.emplace_back("every column is constant, so the components are arbitrary and explain nothing");
    } else if (options.whiten && count > rank) {
        warnings.push_back(
            fmt::format("the data has a numerical rank of {}, so {} of the {} components {} no variance to whiten, and "
                        "will score 0",
                        rank, count - rank, count, count - rank == 1 ? "has" : "have"));
    }
    if (std::holds_alternative<Mle>(options.keep) && rank == columns.rows - 1 && count == rank) {
        warnings.push_back(fmt::format(
            "Minka's estimate needs more rows than columns, so the count of {} is only the rank of {} centred rows",
            count, columns.rows));
    }
    if (std::holds_alternative<Mle>(options.keep) && columns.effective_rows > 2 * static_cast<double>(columns.rows)) {
        warnings.push_back(fmt::format(
            "Minka's estimate takes the weights for {:.0f} rows; if they are no counts of rows, scale them to sum to 1",
            columns.effective_rows));
    }
    if (solution.convergence && !solution.converged) {
        warnings.push_back(fmt::format(
            "the randomized solver did not converge: its residual is {:.1e} after {} sweeps, so the components are "
            "approximate; raise `max_sweeps`, or use `solver=covariance`",
            solution.convergence->residual, solution.convergence->sweeps));
    }
    return warnings;
}

/// The variance of Z that the components leave. Summing what is left avoids a cancellation, where it is known.
double variance_left(const Problem& problem, const Solution& solution, MatrixView<const double> components) {
    if (solution.solver != PcaSolver::svd &&
        remainder_of(problem, solution.axes, components.rows) == Remainder::from_rows)
        return problem.variance_outside(components);
    const std::vector<double>& values = solution.axes.values;
    const auto cut = values.begin() + std::min(components.rows, std::ssize(values));
    if (!solution.axes.partial) return std::reduce(cut, values.end());
    return std::max(problem.columns().total_variance - std::reduce(values.begin(), cut), 0.0);
}

}  // namespace

Remainder remainder_of(const Problem& problem, const Axes& axes, Index count) {
    const Columns& columns = problem.columns();
    if (count >= columns.most_axes || count > std::ssize(axes.values)) return Remainder::from_sum;
    const double share = 1 - std::reduce(axes.values.begin(), axes.values.begin() + count) / columns.total_variance;
    const bool is_narrow = problem.precision() == Dtype::f32;
    // The errors of the Gram matrix's entries add in quadrature, over all of them at the most. The noise of rounded
    // values adds up in full.
    const std::vector<double> errors = is_narrow ? problem.gram_errors() : std::vector<double>();
    const double sum =
        problem.has_exact_products() ? std::reduce(errors.begin(), errors.end()) : std::sqrt(dot(errors, errors));
    const double error = errors.empty() ? 1e-7 : sum / columns.total_variance;
    if (share >= std::max(is_narrow ? kClearOfError / 4 * error : 0, 1e-9)) return Remainder::from_sum;
    // That sweep is in the data's own precision, whose rounding adds to what it measures.
    const bool can_sweep = problem.has_rows() && (columns.dtype == Dtype::f64 || (is_narrow && share > 1e-5));
    return can_sweep ? Remainder::from_rows : Remainder::from_axes;
}

std::shared_ptr<PcaState> assemble(const Problem& problem, const Solution& solution, const PcaOptions& options) {
    const Columns& columns = problem.columns();
    const Index count = std::holds_alternative<Mle>(options.keep)
                            ? most_likely_count(problem.backend(), solution.axes, columns)
                            : count_for(options.keep, solution.axes, columns);
    const auto rows = columns.effective_rows;
    const auto in_model_units = [&](double variance) {
        return variance * rows / (rows - 1) * columns.unit * columns.unit;
    };
    if (!std::isfinite(in_model_units(columns.total_variance)))
        throw DataError("the data's variance overflows float64: rescale it, or set `standardize`");

    const auto state = std::make_shared<PcaState>();
    state->rows = columns.rows;
    if (rows != static_cast<double>(columns.rows)) state->effective_rows = rows;
    state->standardized = options.standardize;
    state->whitened = options.whiten;
    state->solver = solution.solver;
    state->convergence = solution.convergence.value_or(Convergence());
    state->warnings = warnings_about(problem, solution, count, options);
    std::vector<double> variances = solution.axes.values;
    variances.resize(count);
    for (const double variance : variances) {
        state->explained_variance.push_back(in_model_units(variance));
        state->explained_variance_ratio.push_back(variance > 0 ? std::min(variance / columns.total_variance, 1.0) : 0);
        state->singular_values.push_back(std::sqrt(variance * rows) * columns.unit);
    }

    state->components = components_of(problem.backend(), solution.axes, count);
    fix_signs(state->components);
    const Index across = most_components(columns.rows, rows, columns.size()) - count;
    const double left = across > 0 ? variance_left(problem, solution, state->components) : 0;
    state->noise_variance = in_model_units(left / static_cast<double>(std::max<Index>(across, 1)));
    state->residual_shape = residual_shape(problem, solution.axes, state->components, left, options.limits);
    state->standardization = Standardization::of(problem.moments(), options.standardize, state->screening);
    if (options.rotate == Rotation::varimax) rotate_by_varimax(problem.backend().on_host(), *state, options.progress);
    return state;
}

}  // namespace lowdim::methods::pca
