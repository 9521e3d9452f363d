#include "graph/neighbor_index.hpp"

#include <cmath>

#include "backend/samples.hpp"
#include "backend/stage.hpp"
#include "core/checks.hpp"
#include "linalg/moments.hpp"

namespace lowdim::graph {
namespace {

backend::Frame frame_of(Backend& backend, const Samples& points) {
    const backend::PartMoments moments = std::move(
        linalg::measure(backend, points, backend::Partition(points.rows()), backend::Order::columns, {}).front());
    backend::Frame frame;
    double widest = 0;
    for (Index j = 0; j < points.columns(); ++j) {
        frame.centre.push_back(linalg::mean_of(moments, j));
        widest = std::max(widest, moments.columns[j].high - moments.columns[j].low);
        if (std::isinf(widest))
            fail<DataError>("the values of column {} lie so far apart that their difference overflows", j + 1);
    }
    if (widest > 0) frame.gain = std::ldexp(1.0, std::min(backend::kSketchExponent - std::ilogb(widest), 1000));
    return frame;
}

Samples as_view(Backend& backend, const Samples& points) {
    const bool is_view = points.is_row_major() && points.element() == element_of(points.dtype());
    return backend.hold(is_view ? points : owning(copy_to_host(backend, points)));
}

}  // namespace

void check_neighbor_count(Index n_neighbors, Index rows, std::string_view described) {
    if (n_neighbors < rows) return;
    refuse<DataError>("n_neighbors", "is {}, but must be less than the data's {}", n_neighbors, described);
}

double search_operations(Index queries, Index points, Index columns) {
    constexpr Index kMostColumnsForATree = 8;  // with which the CPU looks at few of the pairs
    return columns > kMostColumnsForATree ? 2 * static_cast<double>(queries) * static_cast<double>(points * columns)
                                          : 0;
}

NeighborIndex::NeighborIndex(Backend& backend, const Samples& points)
    : points_(as_view(backend, points)), frame_(frame_of(backend, points_)), index_(backend.index(points_, frame_)) {}

std::vector<Neighbor> NeighborIndex::nearest(const Query& query) const {
    const backend::NeighborTask search = task("neighbors", query);
    const auto rows = static_cast<double>(search.queries.rows());
    check_host_memory(rows * static_cast<double>(query.count) * sizeof(Neighbor),
                      fmt::format("{} neighbours for each of {} rows", query.count, search.queries.rows()),
                      "lower `n_neighbors`");

    // Every pair once, in float32. A tree can do with less.
    const double pairs = rows * static_cast<double>(points_.rows()) / (query.rows ? 1 : 2);
    const Stage stage(query.backend, "neighbors", {2 * pairs * static_cast<double>(points_.columns()), Dtype::f32});
    return index_->find(search);
}

Matrix<double> NeighborIndex::weights(const Query& query, std::span<const Neighbor> neighbors, double reg) const {
    const auto count = static_cast<double>(query.count);
    Stage stage(query.backend, "weights",
                sweep_of(query.backend, query.rows.value_or(points_), count * count, Dtype::f64));
    stage.work.bytes *= count;
    return index_->weigh(task("weights", query), neighbors, reg);
}

double NeighborIndex::distance(const Neighbor& neighbor) const {
    return std::sqrt(neighbor.squared_distance) / frame_.gain;
}

backend::NeighborTask NeighborIndex::task(std::string_view stage, const Query& query) const {
    const Samples rows = query.rows.value_or(points_);
    return {rows, !query.rows, query.count, query.backend.info.cores, [stage, &query, all = rows.rows()](double share) {
                report(query.progress, {stage, static_cast<Index>(share * static_cast<double>(all)), all});
            }};
}

}  // namespace lowdim::graph
