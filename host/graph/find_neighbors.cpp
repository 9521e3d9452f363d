#include <array>

#include "backend/prepared.hpp"
#include "backend/samples.hpp"
#include "core/host_matrix.hpp"
#include "graph/neighbor_index.hpp"
#include "lowdim/neighbors.hpp"

namespace lowdim {
namespace {

using graph::NeighborIndex;

void check_count(Index count, Index points, bool leaves_one_out) {
    require(count >= 1, "n_neighbors", count, "at least 1");
    if (leaves_one_out) graph::check_neighbor_count(count, points, counted(points, "row"));
    require(count <= points, "n_neighbors", count, "at most the " + counted(points, "point"));
}

/// The index ranks products through a distance that has lost their size, so they are taken again.
void set_products(Neighbors& found, const Samples& queries, const Samples& points) {
    Matrix<double> point(1, points.columns());
    for_each_block<double>(queries, 1, [&](MatrixView<const double> query, Index row) {
        for (Index at = row * found.n_neighbors; at < (row + 1) * found.n_neighbors; ++at) {
            points.slice_rows(found.rows[at], 1).read(point);
            found.distances[at] = -dot(query.row(0), point.row(0));
        }
    });
}

/// For the dot product, the points are in host memory.
Neighbors neighbors_in(const NeighborIndex& index, const NeighborIndex::Query& query, const Samples& points,
                       Metric metric) {
    const auto [lists, recall] = index.nearest(query);
    Neighbors found{query.count, std::vector<Index>(lists.size()), std::vector<double>(lists.size()), recall};
    for (std::size_t i = 0; i < lists.size(); ++i) {
        found.rows[i] = lists[i].row;
        found.distances[i] = index.distance(lists[i]);
    }
    if (metric == Metric::dot) set_products(found, on_host(query.backend, query.rows.value_or(points)), points);
    return found;
}

}  // namespace

std::string_view name_of(Metric metric) {
    return std::array{"euclidean", "cosine", "dot"}.at(static_cast<std::size_t>(metric));
}

std::string_view name_of(Search search) {
    return std::array{"exact", "approximate", "auto"}.at(static_cast<std::size_t>(search));
}

Neighbors find_neighbors(const Device& device, const Samples& samples, const NeighborOptions& options) {
    Backend& backend = backend_of(device);
    check_samples(backend, samples);
    check_count(options.n_neighbors, samples.rows(), true);
    if (options.metric == Metric::dot) return NeighborSearch(device, samples, options).find(device);
    return neighbors_in({backend, samples, options.metric},
                        {backend, options.n_neighbors, {}, options.progress, options.search}, samples, options.metric);
}

struct NeighborSearch::State {
    AnyMatrix points;
    NeighborOptions options;
    Prepared prepared{};
};

NeighborSearch::NeighborSearch(const Device& device, const Samples& points, const NeighborOptions& options) {
    check_reachable(backend_of(device), points);
    if (points.rows() != 1 || points.columns() == 0) check_shape(points.rows(), points.columns());
    require(options.n_neighbors >= 1, "n_neighbors", options.n_neighbors, "at least 1");
    state_ = std::make_shared<const State>(State{copy_to_host(backend_of(device), points), options});
    check_finite(backend_of(device).on_host(), state_->points);
}

Neighbors NeighborSearch::find(const Device& device, const std::optional<Samples>& queries,
                               std::optional<Index> n_neighbors) const {
    Backend& backend = backend_of(device);
    const NeighborOptions& options = state_->options;
    const Samples points = state_->points;
    const Index count = n_neighbors.value_or(options.n_neighbors);
    check_count(count, points.rows(), !queries);
    if (queries) {
        check_reachable(backend, *queries);
        check_columns(queries->columns(), points.columns());
        if (queries->rows() == 0) return {count, {}, {}};
        check_finite(backend.nearest_to(*queries), *queries);
    }
    const auto index = state_->prepared.get<NeighborIndex>(
        backend, {0}, [&] { return std::make_shared<NeighborIndex>(backend, points, options.metric); });
    return neighbors_in(*index, {backend, count, queries, options.progress, options.search}, points, options.metric);
}

Samples NeighborSearch::points() const { return state_->points; }
const NeighborOptions& NeighborSearch::options() const { return state_->options; }

double NeighborSearch::operations(Index queries) const {
    const Samples points = state_->points;
    return graph::search_operations(queries, points.rows(), points.columns());
}

}  // namespace lowdim
