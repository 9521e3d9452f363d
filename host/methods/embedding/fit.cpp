// Locally linear embedding (Roweis and Saul, 2000).
#include "graph/closed_groups.hpp"
#include "graph/distinct.hpp"
#include "graph/neighbor_index.hpp"
#include "methods/embedding/eigensolver.hpp"
#include "methods/embedding/residual_matrix.hpp"
#include "methods/embedding/state.hpp"

namespace lowdim {
namespace {

using methods::LleState;
using methods::Neighbor;

void check_counts(const LleOptions& options, Index rows, Index distinct) {
    const std::string described = distinct == rows ? fmt::format("{} rows", rows)
                                                   : fmt::format("{} (of {})", counted(distinct, "distinct row"), rows);
    methods::check_neighbor_count(options.n_neighbors, distinct, described);
    if (options.keep >= distinct)
        refuse<DataError>("keep", "is {}, but must be less than the data's {}", options.keep, described);
}

/// Distinct rows are at a distance of 0 only if their differences underflow beside the data's range.
void check_resolved(std::span<const Neighbor> neighbors, const LleState& state) {
    for (std::size_t point = 0; point < state.row_of_point.size(); ++point) {
        if (neighbors[(point + 1) * state.n_neighbors - 1].squared_distance > 1e-300) continue;
        fail<DataError>(
            "row {} is too close to its neighbours to be told from them, beside the data's range: look for a huge "
            "outlier",
            state.row_of_point[point] + 1);
    }
}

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

/// Steps 1 and 2: find each point's neighbours, and the weights W that rebuild it from them.
methods::ResidualMatrix weigh_neighbors(Backend& backend, LleState& state, const LleOptions& options) {
    const graph::NeighborIndex points(backend, state.points);
    const graph::NeighborIndex::Query each_point{backend, options.n_neighbors, {}, options.progress};
    const std::vector<Neighbor> neighbors = points.nearest(each_point);
    check_resolved(neighbors, state);
    state.warnings = check_connected(neighbors, options);

    const Matrix<double> weights = points.weights(each_point, neighbors, options.reg);
    for (Index i = 0; i < weights.rows(); ++i) {
        if (!std::isfinite(weights(i, 0)))
            fail<NumericalError>("row {} {}", state.row_of_point[i] + 1, state.why_no_weights());
    }
    return methods::residual_matrix(neighbors, weights);
}

/// Step 3: find the coordinates that those weights rebuild best.
void embed(backend::HostBackend& cpu, const methods::ResidualMatrix& a, std::span<const Index> point_of_row,
           LleState& state, const LleOptions& options) {
    methods::BottomEigenpairs bottom = methods::bottom_eigenpairs(cpu, a.matrix, options);
    state.embedding = Matrix<double>(std::ssize(point_of_row), options.keep);
    std::vector<double> component(point_of_row.size());
    for (Index k = 0; k < options.keep; ++k) {
        std::ranges::transform(point_of_row, component.begin(),
                               [&](Index point) { return bottom.vectors(k, a.place_of_point[point]); });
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
}

Lle fit_lle(const Device& device, const Samples& samples, const LleOptions& options) {
    Backend& backend = backend_of(device);
    check(options);
    check_samples(backend, samples);
    require(options.keep <= samples.columns(), "keep", options.keep,
            "at most the data's " + counted(samples.columns(), "column"));

    AnyMatrix rows = copy_to_host(backend, samples);
    check_finite(backend.on_host(), rows);
    methods::DistinctRows distinct = methods::distinct_rows(std::move(rows));
    check_counts(options, samples.rows(), std::ssize(distinct.row_of_point));

    const auto fitted = std::make_shared<LleState>();
    LleState& state = *fitted;
    state.points = std::move(distinct.points);
    state.row_of_point = std::move(distinct.row_of_point);
    state.dtype = samples.dtype();
    state.n_neighbors = options.n_neighbors;
    state.reg = options.reg;
    if (options.standardize) {
        state.standardization = methods::Standardization::fit(backend, state.points, options.progress, state.screening);
        state.points = state.scaled(backend, state.points);
    }
    embed(backend.on_host(), weigh_neighbors(backend, state, options), distinct.point_of_row, state, options);
    return methods::make_model<Lle>(fitted);
}

double fit_operations(const Samples& samples, const LleOptions& /*options*/) {
    return graph::search_operations(samples.rows(), samples.rows() / 2, samples.columns());
}

}  // namespace lowdim
