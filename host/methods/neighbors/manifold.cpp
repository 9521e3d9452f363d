// Where points are locally uniform in d dimensions, ln(r₂/r₁) of their two nearest distances is exponential with rate
// d.
#include "methods/neighbors/manifold.hpp"

#include <cmath>
#include <numeric>

#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/neighbors/distinct.hpp"
#include "methods/neighbors/point_set.hpp"

namespace lowdim::methods {
namespace {

/// At most `options.sample` distinct rows. Where most of a draw are copies, a larger one is made.
Matrix<double> draw_distinct(backend::Backend& backend, const Samples& samples, const backend::Scaling& scaling,
                             const ManifoldOptions& options) {
    constexpr Index kMostValues = Index{1} << 24;
    const Index wanted = std::min(options.sample, samples.rows());
    const Index most = std::clamp(kMostValues / samples.columns(), wanted, samples.rows());
    Matrix<double> points;
    for (Index count = wanted;; count = std::min(8 * count, most)) {
        const backend::Partition draw({count, samples.rows() - count, 0}, options.seed);
        points = std::get<Matrix<double>>(
            distinct_rows(backend.maps->gather({samples, draw, backend::Partition::kTraining, scaling})).points);
        if (2 * points.rows() >= wanted || count == most) break;
    }
    if (points.rows() <= wanted) return points;

    const backend::Partition thinned({wanted, points.rows() - wanted, 0}, options.seed);
    return backend.on_host().maps->gather(
        {points, thinned, backend::Partition::kTraining, backend::Scaling(points.columns())});
}

/// In rising order.
std::vector<double> log_ratios(backend::Backend& backend, const Matrix<double>& points) {
    constexpr Index kWorthAGpu = 2000;
    const std::vector<Neighbor> pairs =
        PointSet(points.rows() < kWorthAGpu ? backend.on_host() : backend, points, {}).nearest(2);
    std::vector<double> ratios;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const double first = pairs[i].squared_distance;
        const double second = pairs[i + 1].squared_distance;
        ratios.push_back(first == second ? 0 : std::log(second / first) / 2);
    }
    std::ranges::sort(ratios);
    return ratios;
}

/// The most likely rate. The largest tenth, which near-copies distort, counts only as being above the rest.
double censored_rate(std::span<const double> sorted) {
    const std::span seen = sorted.first(sorted.size() - sorted.size() / 10);
    const auto censored = static_cast<double>(sorted.size() - seen.size());
    return static_cast<double>(seen.size() - 1) / (std::reduce(seen.begin(), seen.end()) + censored * seen.back());
}

ManifoldDimension undefined(Index rows, std::string_view why) {
    return {std::nullopt, rows, {fmt::format("the manifold dimension is undefined: {}", why)}};
}

}  // namespace

ManifoldDimension manifold_dimension(backend::Backend& backend, const Samples& samples, const backend::Scaling& scaling,
                                     const ManifoldOptions& options) {
    const Matrix<double> points = draw_distinct(backend, samples, scaling, options);
    const Index rows = points.rows();
    if (rows < 3) return undefined(rows, fmt::format("it needs 3 distinct rows, and found {}", rows));

    // Ties inflate the estimate. On a square grid, it is 2.5 when a fifth of the rows have one.
    constexpr double kTie = 1e-4;
    const std::vector<double> ratios = log_ratios(backend, points);
    const Index tied = std::ranges::lower_bound(ratios, kTie) - ratios.begin();
    if (5 * tied > rows) {
        return undefined(
            rows,
            fmt::format("{} of {} distinct rows have their two nearest neighbours at tied distances, as on a grid",
                        tied, rows));
    }
    return {censored_rate(ratios), rows};
}

}  // namespace lowdim::methods

namespace lowdim {

ManifoldDimension estimate_manifold_dimension(const Device& device, const Samples& samples,
                                              const ManifoldOptions& options) {
    backend::Backend& backend = device.backend();
    methods::require(options.sample >= 3, "sample", options.sample, "at least 3");
    methods::check_samples(backend, samples);
    const auto moments =
        methods::measure(backend, samples, backend::Partition(samples.rows()), backend::Order::columns, {});
    return methods::manifold_dimension(
        backend, samples,
        options.standardize ? methods::standardizing(moments.front()) : backend::Scaling(samples.columns()), options);
}

}  // namespace lowdim
