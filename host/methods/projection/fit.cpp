// A projection's size, and the checks and warnings around it.
#include <cmath>

#include "lowdim/zscale.hpp"
#include "methods/checks.hpp"
#include "methods/projection/density.hpp"
#include "methods/projection/projection.hpp"
#include "methods/screening.hpp"

namespace lowdim {
namespace {

using methods::kLargestProjection;
using methods::ProjectionRecipe;
using methods::require;

void check_eps(double eps) { require(eps > 0 && eps < 1, "eps", eps, "above 0 and below 1"); }

/// It may be too large for an integer.
double dimensions_for(Index rows, double eps) {
    return rows == 1 ? 0 : std::floor(4 * std::log(rows) / (eps * eps / 2 - std::pow(eps, 3) / 3));
}

/// To four decimals.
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
    throw InvalidArgument(fmt::format(
        "`eps` is {}, which needs {} dimensions for {} rows, but the data has only {} columns; {} choose a count with "
        "`keep`",
        eps, needed, rows, columns,
        enough ? fmt::format("the smallest `eps` that reduces it is {}, or", *enough) : "no `eps` reduces it, so"));
}

std::vector<std::string> warnings_about(backend::Backend& backend, const ProjectionRecipe& recipe,
                                        const ProgressCallback& progress) {
    std::vector<std::string> warnings;
    if (recipe.n_components >= recipe.columns) {
        warnings.push_back(
            fmt::format("projecting {} columns to {} reduces nothing", recipe.columns, recipe.n_components));
    }
    if (!recipe.density) return warnings;

    constexpr Index kBand = 1 << 16;
    Index empty = 0;
    for (Index first = 0; first < recipe.n_components; first += kBand) {
        methods::report(progress, {"matrix", first, recipe.n_components});
        const auto band = recipe.matrix().slice_rows(first, std::min(kBand, recipe.n_components - first));
        const std::vector<Index> starts = backend.sparse->starts(band);
        for (Index i = 0; i < band.rows; ++i) empty += static_cast<Index>(starts[i] == starts[i + 1]);
    }
    if (empty > 0) {
        warnings.push_back(fmt::format(
            "{} of the {} output columns {} empty, and will always be 0; a `density` above {:.3g} makes that rarer",
            empty, recipe.n_components, empty == 1 ? "is" : "are", *recipe.density));
    }
    return warnings;
}

/// Sets the density. One that was asked for stays, with a warning if it will miss `eps` where a higher one would not.
void choose_density(backend::Backend& backend, const Samples& samples, const ProjectionOptions& options,
                    ProjectionRecipe& recipe) {
    const double concentration = methods::concentration(backend.nearest_to(samples), samples, options);
    const double asked = options.density.value_or(1 / std::sqrt(samples.columns()));
    const double adequate = methods::adequate_density(asked, concentration);
    recipe.density = options.density.value_or(adequate);
    const double spread =
        std::sqrt(methods::distortion_variance(asked, concentration) / static_cast<double>(recipe.n_components));
    if (adequate == recipe.density || 3 * spread < options.eps) return;
    recipe.warnings.push_back(
        fmt::format("`density` is {}, which is too low for this data: a few columns hold most of the difference "
                    "between some rows, so "
                    "their distances will miss the `eps` of {}; leave it unset, or raise it to {:.3g}",
                    asked, options.eps, adequate));
}

RandomProjection fit(const Device& device, const Samples& samples, const ProjectionOptions& options,
                     ProjectionKind kind) {
    backend::Backend& backend = device.backend();
    check(options);
    const Index rows = samples.rows();
    const Index columns = samples.columns();
    methods::check_reachable(backend, samples);
    if (rows != 1 || columns <= 0 || options.standardize) methods::check_shape(rows, columns);
    if (columns > kLargestProjection) {
        throw DataError(
            fmt::format("the data has {} columns, but a projection takes {} at most", columns, kLargestProjection));
    }

    ProjectionRecipe recipe{.seed = options.seed,
                            .n_components = options.keep ? *options.keep : count_for_eps(rows, columns, options.eps),
                            .columns = columns,
                            .eps = options.eps,
                            .rows = rows};
    if (kind == ProjectionKind::sparse) choose_density(backend, samples, options, recipe);
    if (kind == ProjectionKind::gaussian && !options.standardize) methods::check_finite(backend, samples);
    std::ranges::move(warnings_about(backend, recipe, options.progress), std::back_inserter(recipe.warnings));
    methods::LinearMap scaling =
        options.standardize ? fit_zscale(device, samples, {options.progress}).map() : methods::LinearMap();
    methods::add_warnings(recipe.warnings, scaling.screening);
    return make_projection(std::move(scaling), methods::Projection(std::move(recipe)));
}

}  // namespace

Index johnson_lindenstrauss_min_dim(Index rows, double eps) {
    if (rows < 1) throw InvalidArgument(fmt::format("there are {} rows, but there must be at least 1", rows));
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

RandomProjection fit_gaussian(const Device& device, const Samples& samples, const ProjectionOptions& options) {
    require(!options.density, "density", options.density.value_or(1),
            "unset for a Gaussian projection, which is dense");
    return fit(device, samples, options, ProjectionKind::gaussian);
}

RandomProjection fit_sparse(const Device& device, const Samples& samples, const ProjectionOptions& options) {
    return fit(device, samples, options, ProjectionKind::sparse);
}

}  // namespace lowdim
