#include "methods/neighbors/point_set.hpp"

#include <cmath>

#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/rows.hpp"
#include "methods/stage.hpp"

namespace lowdim::methods {
namespace {

backend::Frame frame_of(backend::Backend& backend, const Samples& points) {
    const backend::PartMoments moments =
        std::move(measure(backend, points, backend::Partition(points.rows()), backend::Order::columns, {}).front());
    backend::Frame frame;
    double widest = 0;
    for (Index j = 0; j < points.columns(); ++j) {
        frame.centre.push_back(mean_of(moments, j));
        widest = std::max(widest, moments.columns[j].high - moments.columns[j].low);
        if (std::isinf(widest)) {
            throw DataError(
                fmt::format("the values of column {} lie so far apart that their difference overflows", j + 1));
        }
    }
    if (widest > 0) frame.gain = std::ldexp(1.0, std::min(backend::kSketchExponent - std::ilogb(widest), 1000));
    return frame;
}

}  // namespace

void check_neighbor_count(Index n_neighbors, Index rows, std::string_view described) {
    if (n_neighbors < rows) return;
    throw DataError(fmt::format("`n_neighbors` is {}, but must be less than the data's {}", n_neighbors, described));
}

PointSet::PointSet(backend::Backend& backend, const Samples& points, ProgressCallback progress)
    : backend_(backend),
      progress_(std::move(progress)),
      held_(as_view(backend, backend.storage->hold(points))),
      frame_(frame_of(backend, held_.samples)) {}

std::vector<Neighbor> PointSet::nearest(Index count, const std::optional<Samples>& queries) const {
    const backend::NeighborTask search = task("neighbors", count, queries);
    const double bytes = static_cast<double>(search.query_rows()) * static_cast<double>(count) * sizeof(Neighbor);
    check_host_memory(bytes, fmt::format("{} neighbours for each of {} rows", count, search.query_rows()),
                      "lower `n_neighbors`");
    // Every pair once, in float32. A tree can do with less.
    const double pairs =
        static_cast<double>(search.query_rows()) * static_cast<double>(held_.samples.rows()) / (queries ? 1 : 2);
    const Stage stage(backend_, "neighbors", {2 * pairs * static_cast<double>(held_.samples.columns()), Dtype::f32});
    return backend_.neighborhoods->find(search);
}

Matrix<double> PointSet::weights(std::span<const Neighbor> neighbors, double reg,
                                 const std::optional<Samples>& queries) const {
    const Index count = std::ssize(neighbors) / queries.value_or(held_.samples).rows();
    Stage stage(backend_, "weights",
                sweep_of(backend_, queries.value_or(held_.samples), static_cast<double>(count * count), Dtype::f64));
    stage.work.bytes *= static_cast<double>(count);
    return backend_.neighborhoods->weigh(task("weights", count, queries), neighbors, reg);
}

double PointSet::distance(const Neighbor& neighbor) const { return std::sqrt(neighbor.squared_distance) / frame_.gain; }

backend::NeighborTask PointSet::task(std::string_view stage, Index count, const std::optional<Samples>& queries) const {
    const Index rows = queries.value_or(held_.samples).rows();
    return {held_.samples, queries, frame_, count, [=, this](double share) {
                report(progress_, {stage, static_cast<Index>(share * static_cast<double>(rows)), rows});
            }};
}

}  // namespace lowdim::methods
