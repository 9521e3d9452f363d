#include <cmath>
#include <numeric>

#include "methods/checks.hpp"
#include "methods/directions.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"
#include "methods/pca/summary.hpp"
#include "methods/screening.hpp"
#include "methods/streams.hpp"
#include "methods/subspace.hpp"

namespace lowdim::methods::pca {
namespace {

/// Components beyond the axes have no variance, and any orthonormal directions would do. These are drawn from a fixed
/// seed, so that solvers and devices agree on them too.
Matrix<double> components_of(backend::Backend& backend, const Axes& axes, Index count) {
    Matrix<double> found = axes.vectors(std::min(count, std::ssize(axes.values)));
    if (found.rows() == count) return found;

    Matrix<double> components(count, found.columns());
    std::copy_n(found.data(), found.rows() * found.columns(), components.data());
    for (Index used = found.rows(); used < count;) {
        Matrix<double> drawn =
            backend.random->normals(0, stream(Purpose::null_components, used), count - used, found.columns());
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
            fmt::format("{} a numerical rank of {}, so {} of the {} components {} no variance to whiten, and "
                        "will score 0",
                        solution.lost_from ? "the solver finds" : "the data has", rank, count - rank, count,
                        count - rank == 1 ? "has" : "have"));
    }
    // Whoever keeps every component in float32 knows that the last are rounding.
    const bool expected = std::holds_alternative<std::monostate>(options.keep) && problem.precision() == Dtype::f32;
    if (solution.lost_from && !expected) {
        warnings.push_back(fmt::format(
            "from component {} on, the variances are near the {} solver's rounding, and may be inaccurate; that is "
            "harmless if columns depend on each other, and else `solver` svd resolves them{}",
            *solution.lost_from + 1, name_of(solution.solver),
            problem.has_rows() ? "" : ", from all the rows at once in one process"));
    }
    if (std::holds_alternative<Mle>(options.keep) && rank == columns.rows - 1 && count == rank) {
        warnings.push_back(fmt::format(
            "Minka's estimate needs more rows than columns, so the count of {} is only the rank of {} centred rows",
            count, columns.rows));
    }
    if (solution.convergence && !solution.converged) {
        warnings.push_back(fmt::format(
            "the randomized solver did not converge: its residual is {:.1e} after {} sweeps, so the components are "
            "approximate; raise `max_sweeps`, or set `solver` to covariance",
            solution.convergence->residual, solution.convergence->sweeps));
    }
    return warnings;
}

/// The variance of Z that the first `count` axes leave. Summing what is left avoids a cancellation, where it is known.
double variance_left(const Solution& solution, Index count, const Columns& columns) {
    const std::vector<double>& values = solution.axes.values;
    const auto cut = values.begin() + std::min(count, std::ssize(values));
    if (solution.solver != PcaSolver::randomized || cut - values.begin() < count) return std::reduce(cut, values.end());
    return std::max(columns.total_variance - std::reduce(values.begin(), cut), 0.0);
}

}  // namespace

Pca assemble(const Problem& problem, const Solution& solution, const PcaOptions& options) {
    const Columns& columns = problem.columns();
    const Index count = std::holds_alternative<Mle>(options.keep)
                            ? most_likely_count(problem.backend(), solution.axes, columns)
                            : count_for(options.keep, solution.axes, columns);
    const auto rows = static_cast<double>(columns.rows);
    const auto in_model_units = [&](double variance) {
        return variance * rows / (rows - 1) * columns.unit * columns.unit;
    };
    if (!std::isfinite(in_model_units(columns.total_variance))) {
        throw DataError("the data's variance overflows float64: rescale it, or set `standardize`");
    }

    PcaSummary summary{.rows = columns.rows,
                       .standardized = options.standardize,
                       .whitened = options.whiten,
                       .solver = solution.solver,
                       .convergence = solution.convergence,
                       .warnings = warnings_about(problem, solution, count, options)};
    std::vector<double> variances = solution.axes.values;
    variances.resize(count);
    for (const double variance : variances) {
        summary.explained_variance.push_back(in_model_units(variance));
        summary.explained_variance_ratio.push_back(variance > 0 ? std::min(variance / columns.total_variance, 1.0) : 0);
        summary.singular_values.push_back(std::sqrt(variance * rows) * columns.unit);
    }
    if (const Index left = std::min(columns.rows, columns.size()) - count; left > 0) {
        summary.noise_variance = in_model_units(variance_left(solution, count, columns) / static_cast<double>(left));
    }

    Matrix<double> components = components_of(problem.backend(), solution.axes, count);
    fix_signs(components);
    LinearMap map = LinearMap::of(problem.moments(), options.standardize);
    add_warnings(summary.warnings, map.screening);
    return make_pca(std::move(map), std::move(components), std::move(summary));
}

}  // namespace lowdim::methods::pca
