#include "graph/neighbor_index.hpp"

#include <cmath>

#include "backend/samples.hpp"
#include "backend/stage.hpp"
#include "core/checks.hpp"
#include "core/host_matrix.hpp"
#include "graph/sphere.hpp"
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

[[noreturn]] void refuse_as_remote(Index row) {
    throw RowError(row, "is so far from the training rows that its distance overflows");
}

/// The dot product's last column takes all the digits that it can get.
Samples as_points(Backend& backend, const Samples& points, Metric metric) {
    if (metric == Metric::euclidean) return backend.hold(rounded_to(points.dtype(), backend, points));
    check_may_be_held(points);
    const Samples rows = points.is_sparse() ? owning(copy_to_host(backend, points)) : on_host(backend, points);
    check_finite(backend.on_host(), rows);
    if (metric == Metric::dot) return owning(onto_sphere(rows, Dtype::f64, common_radius(rows)));
    return backend.hold(owning(onto_sphere(rows, rows.dtype())));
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

Samples within_reach(Backend& backend, AnyMatrix converted) {
    if (const auto cell = backend.on_host().find_non_finite(converted)) refuse_as_remote(cell->row);
    return owning(std::move(converted));
}

Samples rounded_to(Dtype dtype, Backend& backend, const Samples& rows) {
    if (rows.is_row_major() && rows.element() == element_of(dtype)) return rows;
    if (dtype == Dtype::f64 || rows.dtype() == Dtype::f32)
        return owning(copy_to_host(backend, dtype == Dtype::f64 ? rows.in_float64() : rows));
    return within_reach(backend, copy_as<float>(copy_to_host(backend, rows)));
}

NeighborIndex::NeighborIndex(Backend& backend, const Samples& points, Metric metric)
    : metric_(metric),
      points_(as_points(backend, points, metric)),
      frame_(frame_of(backend, points_)),
      index_(backend.index(points_, frame_)) {}

FoundNeighbors NeighborIndex::nearest(const Query& query) const {
    if (metric_ == Metric::dot && !query.rows) {  // a point asks from another place than where it is found
        const Samples directions = points_.slice_columns(0, points_.columns() - 1);
        FoundNeighbors found = nearest({query.backend, query.count + 1, directions, query.progress, query.search});
        backend::leave_out_own(found.lists, query.count, std::identity());
        return found;
    }
    const backend::NeighborTask search = task("neighbors", query);
    const auto rows = static_cast<double>(search.queries.rows());
    check_host_memory(rows * static_cast<double>(query.count) * sizeof(Neighbor),
                      fmt::format("{} neighbours for each of {} rows", query.count, search.queries.rows()),
                      "lower `n_neighbors`");

    // Every pair once, in float32. A tree can do with less.
    const double pairs = rows * static_cast<double>(points_.rows()) / (query.rows ? 1 : 2);
    const Stage stage(query.backend, "neighbors", {2 * pairs * static_cast<double>(points_.columns()), Dtype::f32});
    FoundNeighbors found = index_->find(search);

    // A search that meets only infinite distances leaves places unfilled.
    const auto is_remote = [](const Neighbor& neighbor) { return neighbor.squared_distance > 1e280; };
    if (const auto remote = std::ranges::find_if(found.lists, is_remote); remote != found.lists.end())
        refuse_as_remote((remote - found.lists.begin()) / query.count);
    return found;
}

Matrix<double> NeighborIndex::solve(const Query& query, std::span<const Neighbor> neighbors,
                                    const LocalProblem& problem) const {
    const backend::NeighborTask search = task("weights", query);
    const Index width = problem.rows(query.count, points_.columns()) * query.count;
    check_host_memory(static_cast<double>(search.queries.rows() * width) * sizeof(double),
                      fmt::format("the neighbourhoods of {} rows", search.queries.rows()), "lower `n_neighbors`");
    const auto count = static_cast<double>(query.count);
    Stage stage(query.backend, "weights", sweep_of(query.backend, search.queries, count * count, Dtype::f64));
    stage.work.bytes *= count;
    Matrix<double> results(search.queries.rows(), width);
    index_->solve({search, neighbors, problem, results});
    return results;
}

double NeighborIndex::distance(const Neighbor& neighbor) const {
    const double straight = std::sqrt(neighbor.squared_distance) / frame_.gain;
    return metric_ == Metric::euclidean ? straight : straight * straight / 2;
}

backend::NeighborTask NeighborIndex::task(std::string_view stage, const Query& query) const {
    Samples rows = query.rows.value_or(points_);
    if (query.rows) {
        rows = metric_ == Metric::euclidean ? rounded_to(points_.dtype(), query.backend, rows)
                                            : owning(onto_sphere(on_host(query.backend, rows), points_.dtype()));
    }
    return {rows,
            !query.rows,
            query.count,
            query.backend.info.cores,
            [stage, &query, all = rows.rows()](double share) {
                report(query.progress, {stage, static_cast<Index>(share * static_cast<double>(all)), all});
            },
            query.search};
}

}  // namespace lowdim::graph
