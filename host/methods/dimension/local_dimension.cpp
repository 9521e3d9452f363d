#include "methods/dimension/local_dimension.hpp"

#include <algorithm>
#include <cmath>

#include "graph/neighbor_index.hpp"
#include "linalg/distributions.hpp"

namespace lowdim::methods {
namespace {

constexpr int kHalvings = 24;

/// On a sphere of m dimensions and diameter 1, the logarithm of the share that lies within a squared distance x ≤ ½ of
/// a point. It is the incomplete beta function of x with both parameters m / 2.
double log_cap(double m, double x) { return log_beta_share(x, m / 2, m / 2); }

/// The dimension of the sphere on which `count` points have this mean ln(r_outer / r_inner), of the distances to two of
/// their neighbours. For a flat space that is the estimator of Denti, Doimo, Laio and Mira (2022), which reads too low
/// once neighbourhoods are not small, and from about ten dimensions on they never are.
double matching_sphere(double log_ratio, Index inner, Index outer, Index count) {
    const auto log_radius = [&](double m, Index neighbor) {
        double log_share = 0;  // its mean
        for (Index i = neighbor; i < count && i < neighbor + 64; ++i) log_share -= 1 / static_cast<double>(i);
        if (count > neighbor + 64)
            log_share -= std::log((static_cast<double>(count) - 0.5) / (static_cast<double>(neighbor) + 63.5));
        return bisect(-200, std::log(0.5), kHalvings,
                      [&](double log_x) { return log_cap(m, std::exp(log_x)) - log_share; }) /
               2;
    };
    return std::exp(bisect(std::log(0.25), std::log(1000), kHalvings, [&](double log_m) {
        return log_ratio - (log_radius(std::exp(log_m), outer) - log_radius(std::exp(log_m), inner));
    }));
}

/// tr(C²) / (tr C)² for the covariance C of the rows, which it centres. That is the mean squared cosine between them,
/// and 1 / m if they spread evenly over m directions. The estimate of tr(C²) is Himeno and Yamada's (2014).
double mean_squared_cosine(MatrixView<double> rows) {
    const auto n = static_cast<double>(rows.rows);
    std::vector<double> mean(rows.columns);
    for (Index i = 0; i < rows.rows; ++i) add_multiple(mean, 1 / n, rows.row(i));
    double trace = 0;
    for (Index i = 0; i < rows.rows; ++i) {
        add_multiple(rows.row(i), -1, mean);
        trace += dot(rows.row(i), rows.row(i));
    }
    if (trace == 0) return 1;
    double own = 0;
    double across = 0;
    for (Index i = 0; i < rows.rows; ++i) {
        own += std::pow(dot(rows.row(i), rows.row(i)) / trace, 2);
        for (Index j = 0; j < i; ++j) across += 2 * std::pow(dot(rows.row(i), rows.row(j)) / trace, 2);
    }
    return (n - 1) / (n * (n - 2) * (n - 3)) * ((n - 1) * (n - 2) * (own + across) + 1 - n * (n - 1) * own);
}

}  // namespace

LocalDimension local_dimension(Backend& backend, MatrixView<const double> points, Index count, Index flat_dimension) {
    constexpr Index kWorthAGpu = 1 << 22;  // values: the points are on the host, and only 512 of them ask
    const Index centres = std::min<Index>(512, points.rows);
    const Index outer = std::min<Index>(16, count / 2);
    const Index inner = outer / 4;
    const Samples searched = points.slice_rows(0, count);
    const Samples held = count * points.columns < kWorthAGpu ? searched : backend.hold(searched);
    Backend& searcher = backend.nearest_to(held);
    const NeighborIndex set(searcher, held);
    const std::vector<Neighbor> found = set.nearest({searcher, outer + 1, points.slice_rows(0, centres)}).lists;
    const auto neighbors_of = [&](Index centre) {
        return std::span(found).subspan(centre * (outer + 1) + static_cast<Index>(centre < count),
                                        outer);  // past itself
    };

    const double each = 1 / static_cast<double>(centres);
    double log_ratio = 0;
    double near_copies = 0;
    std::vector<double> radii;
    for (Index centre = 0; centre < centres; ++centre) {
        const auto distance = [&](Index place) {
            return std::max(set.distance(neighbors_of(centre)[place - 1]), 1e-150);
        };
        radii.push_back(distance(outer));
        log_ratio += each * std::log(distance(outer) / distance(inner));
        if (distance(1) < 1e-3 * distance(outer)) near_copies += each;
    }
    std::ranges::nth_element(radii, radii.begin() + centres / 2);
    double dimension = matching_sphere(log_ratio, inner, outer, count);

    // Angles are the better measure, but read curvature as dimensions. So they decide where there is no room to curve
    // in.
    const auto flat = static_cast<double>(flat_dimension);
    if (dimension >= flat / 2) {
        double cosine = 0;
        Matrix<double> rows(outer, points.columns);
        for (Index centre = 0; centre < centres; ++centre) {
            for (Index i = 0; i < outer; ++i) std::ranges::copy(points.row(neighbors_of(centre)[i].row), &rows(i, 0));
            cosine += each * mean_squared_cosine(rows);
        }
        if (cosine * 0.85 * flat <= 1) dimension = 1 / std::max(cosine, 1 / flat);
    }
    return {std::min(dimension, flat), radii[centres / 2], near_copies > 0.3};
}

}  // namespace lowdim::methods
