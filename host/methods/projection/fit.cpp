// A random projection's size (Johnson and Lindenstrauss, 1984; Dasgupta and Gupta, 2003), and the checks and warnings
// around it.
#include <cmath>

#include "methods/projection/density.hpp"
#include "methods/projection/hadamard.hpp"
#include "methods/projection/state.hpp"

namespace lowdim {
namespace {

using methods::kLargestProjection;
using methods::ProjectionState;

void check_eps(double eps) { require(eps > 0 && eps < 1, "eps", eps, "above 0 and below 1"); }

/// Johnson and Lindenstrauss's bound, which may be too large for an integer.
double dimensions_for(Index rows, double eps) {
    return rows == 1 ? 0 : std::floor(4 * std::log(rows) / (eps * eps / 2 - std::pow(eps, 3) / 3));
}

/// The least eps that gives fewer components than columns, to four decimals.
std::optional<double> smallest_reducing_eps(Index rows, Index columns) {
    for (int digits = 1; digits < 10'000; ++digits) {
        if (dimensions_for(rows, digits / 1e4) < static_cast<double>(columns)) return digits / 1e4;
    }
    return std::nullopt;
}

Index count_for_eps(Index rows, Index columns, double eps) {
    if (rows == 1) throw DataError("the data has only 1 row, so there is no distance for `eps` to bound: set `keep`");
    const Index needed = johnson_lindenstrauss_min_dim(rows, eps);
    if (needed <= columns) return needed;
    const std::optional<double> enough = smallest_reducing_eps(rows, columns);
    refuse(
        "eps",
        "is {}, which needs {} dimensions for {} rows, but the data has only {} columns; {} choose a count with `keep`",
        eps, needed, rows, columns,
        enough ? fmt::format("the smallest `eps` that reduces it is {}, or", *enough) : "no `eps` reduces it, so");
}

std::vector<std::string> warnings_about(Backend& backend, const ProjectionState& projection,
                                        const ProgressCallback& progress) {
    std::vector<std::string> warnings;
    if (projection.outputs >= projection.inputs) {
        warnings.push_back(
            fmt::format("projecting {} columns to {} reduces nothing", projection.inputs, projection.outputs));
    }
    if (!projection.density) return warnings;

    constexpr Index kBand = 1 << 16;
    Index empty = 0;
    for (Index first = 0; first < projection.outputs; first += kBand) {
        report(progress, {"matrix", first, projection.outputs});
        const auto band = projection.matrix().slice_rows(first, std::min(kBand, projection.outputs - first));
        const std::vector<Index> starts = backend.sign_starts(band);
        for (Index i = 0; i < band.rows; ++i) empty += static_cast<Index>(starts[i] == starts[i + 1]);
    }
    if (empty > 0) {
        warnings.push_back(fmt::format(
            "{} of the {} output columns {} empty, and will always be 0; a `density` above {:.3g} makes that rarer",
            empty, projection.outputs, empty == 1 ? "is" : "are", *projection.density));
    }
    return warnings;
}

/// Sets the density. One that was asked for stays, with a warning if it will miss `eps` where a higher one would not.
void choose_density(Backend& backend, const Samples& samples, const ProjectionOptions& options,
                    ProjectionState& projection) {
    const double concentration = methods::concentration(backend.nearest_to(samples), samples, options);
    const double asked = options.density.value_or(1 / std::sqrt(samples.columns()));
    const double adequate = methods::adequate_density(asked, concentration);
    projection.density = options.density.value_or(adequate);
    const double spread =
        std::sqrt(methods::distortion_variance(asked, concentration) / static_cast<double>(projection.outputs));
    if (adequate == projection.density || 3 * spread < options.eps) return;
    projection.warnings.push_back(
        fmt::format("`density` is {}, which is too low for this data: a few columns hold most of the difference "
                    "between some rows, so "
                    "their distances will miss the `eps` of {}; leave it unset, or raise it to {:.3g}",
                    asked, options.eps, adequate));
}

RandomProjection fit(const Device& device, const Samples& samples, const ProjectionOptions& options,
                     ProjectionKind kind) {
    Backend& backend = backend_of(device);
    require(kind == ProjectionKind::sparse || !options.density, "density", options.density.value_or(1),
            fmt::format("unset for a {} projection, which is dense", title_of(kind)));
    check(options);
    const Index rows = samples.rows();
    const Index columns = samples.columns();
    check_reachable(backend, samples);
    if (rows != 1 || columns <= 0 || options.standardize) check_shape(rows, columns);
    if (columns > kLargestProjection)
        fail<DataError>("the data has {} columns, but a projection takes {} at most", columns, kLargestProjection);

    const auto state = std::make_shared<ProjectionState>(kind);
    ProjectionState& projection = *state;
    projection.seed = options.seed;
    projection.inputs = columns;
    projection.outputs = options.keep ? *options.keep : count_for_eps(rows, columns, options.eps);
    projection.eps = options.eps;
    projection.rows = rows;
    if (kind == ProjectionKind::hadamard) methods::check_hadamard_fits(columns, projection.outputs);
    if (kind == ProjectionKind::sparse) choose_density(backend, samples, options, projection);
    if (kind != ProjectionKind::sparse && !options.standardize) check_finite(backend, samples);
    std::ranges::move(warnings_about(backend, projection, options.progress), std::back_inserter(projection.warnings));
    if (options.standardize)
        projection.standardization =
            methods::Standardization::fit(backend, samples, options.progress, projection.screening);
    return methods::make_model<RandomProjection>(state);
}

}  // namespace

Index johnson_lindenstrauss_min_dim(Index rows, double eps) {
    if (rows < 1) fail<InvalidArgument>("there are {} rows, but there must be at least 1", rows);
    check_eps(eps);
    const double needed = dimensions_for(rows, eps);
    require(needed < 0x1p63, "eps", eps, "larger: no data has as many dimensions as that needs");
    return static_cast<Index>(needed);
}

void check(const ProjectionOptions& options) {
    const Index keep = options.keep.value_or(1);
    const double density = options.density.value_or(1);
    require(keep >= 1 && keep <= kLargestProjection, "keep", keep, fmt::format("from 1 to {}", kLargestProjection));
    check_eps(options.eps);
    require(density > 0 && density <= 1, "density", density, "above 0 and at most 1");
}

double fit_transform_operations(const Samples& samples, const ProjectionOptions& options, ProjectionKind kind) {
    const auto columns = static_cast<double>(samples.columns());
    const double for_eps = dimensions_for(samples.rows(), options.eps);
    const double outputs = options.keep ? static_cast<double>(*options.keep) : for_eps <= columns ? for_eps : 0;
    const double density = options.density.value_or(1 / std::sqrt(columns));
    return static_cast<double>(samples.nonzeros()) *
           methods::projection_operations(kind, std::max(columns, 1.0), outputs, density);
}

RandomProjection fit_gaussian(const Device& device, const Samples& samples, const ProjectionOptions& options) {
    return fit(device, samples, options, ProjectionKind::gaussian);
}

RandomProjection fit_hadamard(const Device& device, const Samples& samples, const ProjectionOptions& options) {
    return fit(device, samples, options, ProjectionKind::hadamard);
}

RandomProjection fit_sparse(const Device& device, const Samples& samples, const ProjectionOptions& options) {
    return fit(device, samples, options, ProjectionKind::sparse);
}

}  // namespace lowdim
