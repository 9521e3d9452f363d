// Locally linear embedding (Roweis and Saul, 2000).
#include "graph/closed_groups.hpp"
#include "methods/lle/eigensolver.hpp"
#include "methods/lle/state.hpp"
#include "methods/lle/variants.hpp"

namespace lowdim {
namespace {

using methods::LleState;
using methods::Neighbor;

std::vector<std::string> check_connected(std::span<const Neighbor> neighbors, const LleOptions& options) {
    const std::vector<methods::ClosedGroup> groups = methods::closed_groups(neighbors, options.n_neighbors);
    if (groups.size() == 1) return {};
    const std::string problem = fmt::format(
        "with {}, the rows form {}; no such group has a neighbour outside, so the embedding's first {} "
        "would only tell them apart: raise `n_neighbors`",
        counted(options.n_neighbors, "neighbour"), describe(groups), groups.size() == 2 ? "component" : "components");
    if (!options.allow_disconnected) throw DataError(problem + ", or go on with `allow_disconnected`");
    return {problem};
}

/// Steps 1 and 2: find each point's neighbours, and the linear relations that hold among them.
methods::ResidualMatrix weigh_neighbors(Backend& backend, LleState& state, const LleOptions& options) {
    const graph::NeighborIndex points(backend, state.points);
    const graph::NeighborIndex::Query each_point{backend, options.n_neighbors, {}, options.progress, options.search};
    const std::vector<Neighbor> neighbors = state.find_own_neighbors(points, each_point);
    state.warnings = check_connected(neighbors, options);

    const auto solve = [&](const graph::LocalProblem& problem) { return points.solve(each_point, neighbors, problem); };
    const Matrix<double> weights = solve({graph::LocalProblem::weights, options.reg});
    for (Index i = 0; i < weights.rows(); ++i) {
        if (!std::isfinite(weights(i, 0)))
            fail<NumericalError>("row {} {}", state.row_of_point[i] + 1, state.why_no_weights());
    }
    return {neighbors, methods::local_residuals(options, neighbors, weights, solve), backend.on_host().info.cores};
}

/// Step 3: find the coordinates that keep those relations best.
void embed(backend::HostBackend& cpu, const methods::ResidualMatrix& a, std::span<const Index> point_of_row,
           LleState& state, const LleOptions& options) {
    methods::BottomEigenpairs bottom = methods::bottom_eigenpairs(cpu, a, options);
    state.embedding = Matrix<double>(std::ssize(point_of_row), options.keep);
    std::vector<double> component(point_of_row.size());
    for (Index k = 0; k < options.keep; ++k) {
        std::ranges::transform(point_of_row, component.begin(),
                               [&](Index point) { return bottom.vectors(k, a.place_of(point)); });
        const double sign = methods::sign_of(component);
        for (Index row = 0; row < state.embedding.rows(); ++row) state.embedding(row, k) = sign * component[row];
    }
    state.eigenvalues = std::move(bottom.values);
    state.residual = bottom.residual;
}

}  // namespace

void check(const LleOptions& options) {
    require(options.n_neighbors >= 1, "n_neighbors", options.n_neighbors, "at least 1");
    require(options.keep >= 1, "keep", options.keep, "at least 1");
    require(options.reg >= 0 && options.reg <= methods::kLargestReg, "reg", options.reg, "from 0 to a million");
    const Index fewest = methods::fewest_neighbors(options.variant, std::min<Index>(options.keep, 1 << 30));
    require(options.n_neighbors >= fewest, "n_neighbors", options.n_neighbors,
            fmt::format("at least {} for the {} variant in {}", fewest, name_of(options.variant),
                        counted(options.keep, "dimension")));
}

Lle fit_lle(const Device& device, const Samples& samples, const LleOptions& options) {
    Backend& backend = backend_of(device);
    check(options);
    check_samples(backend, samples);
    require(options.keep <= samples.columns(), "keep", options.keep,
            "at most the data's " + counted(samples.columns(), "column"));

    const auto fitted = std::make_shared<LleState>();
    LleState& state = *fitted;
    const std::vector<Index> point_of_row = state.take_points(backend, samples);
    methods::check_neighbor_count(options.n_neighbors, state.distinct_rows(), state.describe_points(samples.rows()));
    state.check_room_for(options.keep, samples.rows());
    if (options.standardize) state.standardize_points(options.progress);
    state.n_neighbors = options.n_neighbors;
    state.reg = options.reg;
    state.variant = options.variant;
    embed(backend.on_host(), weigh_neighbors(backend, state, options), point_of_row, state, options);
    return methods::make_model<Lle>(fitted);
}

double fit_operations(const Samples& samples, const LleOptions& /*options*/) {
    return graph::search_operations(samples.rows(), samples.rows() / 2, samples.columns());
}

}  // namespace lowdim
