// On points that are locally uniform in d dimensions, ln(r₂/r₁) of the two nearest distances is exponential at rate d.
#include "methods/neighbors/manifold.hpp"

#include <cmath>
#include <numeric>

#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/neighbors/distinct.hpp"
#include "methods/neighbors/point_set.hpp"
#include "methods/rows.hpp"
#include "methods/stage.hpp"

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
        points =
            std::get<Matrix<double>>(distinct_rows(draw_rows(backend, samples, count, options.seed, scaling)).points);
        if (2 * points.rows() >= wanted || count == most) break;
    }
    if (points.rows() <= wanted) return points;
    return draw_rows(backend, points, wanted, options.seed, backend::Scaling(points.columns()));
}

std::vector<Neighbor> two_nearest(backend::Backend& backend, const Samples& points) {
    constexpr Index kWorthAGpu = 2000;
    return PointSet(points.rows() < kWorthAGpu ? backend.on_host() : backend, points, {}).nearest(2);
}

/// Drops the later of two rows that are a thousand times nearer to each other than to any other, as a row and its
/// rounded copy are. Returns how many are left, at the front.
Index drop_near_copies(Matrix<double>& points, std::span<const Neighbor> pairs) {
    Index left = 0;
    for (Index i = 0; i < points.rows(); ++i) {
        if (pairs[2 * i].row < i && pairs[2 * i].squared_distance < 1e-6 * pairs[2 * i + 1].squared_distance) continue;
        if (left < i) std::ranges::copy(points.row(i), &points(left, 0));
        ++left;
    }
    return left;
}

/// ln(r₂/r₁) for each row, in rising order. There are at least three rows.
std::vector<double> log_ratios(backend::Backend& backend, Matrix<double> points) {
    std::vector<Neighbor> pairs = two_nearest(backend, points);
    if (const Index left = drop_near_copies(points, pairs); left >= 3 && left < points.rows()) {
        pairs = two_nearest(backend, points.view().slice_rows(0, left));
    }
    std::vector<double> ratios;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const double first = pairs[i].squared_distance;
        const double second = pairs[i + 1].squared_distance;
        ratios.push_back(first == second ? 0 : std::log(second / first) / 2);
    }
    std::ranges::sort(ratios);
    return ratios;
}

double tied_share(std::span<const double> sorted) {
    constexpr double kTie = 1e-4;
    return static_cast<double>(std::ranges::lower_bound(sorted, kTie) - sorted.begin()) /
           static_cast<double>(sorted.size());
}

/// The most likely rate. The largest tenth, which is the least reliable, counts only as being above the rest.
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
    const Stage stage(backend, "manifold");
    Matrix<double> points = draw_distinct(backend, samples, scaling, options);
    if (points.rows() < 3)
        return undefined(points.rows(), fmt::format("it needs 3 distinct rows, and found {}", points.rows()));
    const std::vector<double> ratios = log_ratios(backend, std::move(points));
    const Index rows = std::ssize(ratios);

    // Ties inflate the estimate: on a square grid, it is 2.5 when a fifth of the rows have one. Scaling turns those
    // between different columns into near-ties, which do the same harm. So where there are any, the columns' own units
    // decide too.
    double tied = tied_share(ratios);
    if (tied > 0.02) {
        const backend::Scaling halved(samples.columns(), {.prescale = 0.5});  // so that no difference overflows
        Matrix<double> unscaled = draw_distinct(backend, samples, halved, options);
        if (unscaled.rows() >= 3) tied = std::max(tied, tied_share(log_ratios(backend, std::move(unscaled))));
    }
    if (tied > 0.2) {
        return undefined(
            rows,
            fmt::format("{:.0f}% of {} distinct rows have their two nearest neighbours at tied distances, as on a grid",
                        100 * tied, rows));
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
