// Metrics, recall and trustworthiness as their definitions give them.
#pragma once

#include <cmath>
#include <numeric>

#include "support/lle_checks.hpp"

namespace test {

inline double distance_by(Metric metric, const Vector& a, const Vector& b) {
    if (metric == Metric::euclidean) return distance(a, b);
    return metric == Metric::dot ? -dot(a, b) : 1 - dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

/// The rows of `x` but for `own`, from the nearest to the farthest.
inline std::vector<Index> by_distance(Metric metric, const Grid& x, const Vector& query, Index own = -1) {
    std::vector<std::pair<double, Index>> keyed;
    for (Index j = 0; j < std::ssize(x); ++j) {
        if (j != own) keyed.emplace_back(distance_by(metric, query, x[j]), j);
    }
    std::ranges::sort(keyed);
    std::vector<Index> rows;
    for (const auto& [key, row] : keyed) rows.push_back(row);
    return rows;
}

struct Kept {
    double recall = 0;
    double trustworthiness = 1;
};

inline Kept brute_score(const Grid& x, const Grid& y, Index k = 10, Metric of_x = Metric::euclidean,
                        Metric of_y = Metric::euclidean) {
    const Index n = std::ssize(x);
    Kept kept;
    for (Index i = 0; i < n; ++i) {
        const std::vector<Index> truth = by_distance(of_x, x, x[i], i);
        const std::vector<Index> found = by_distance(of_y, y, y[i], i);
        for (const Index j : std::span(found).first(k)) {
            const Index rank = std::ranges::find(truth, j) - truth.begin() + 1;
            kept.recall += rank <= k ? 1 / static_cast<double>(n * k) : 0;
            kept.trustworthiness -= 2 * static_cast<double>(std::max<Index>(rank - k, 0)) /
                                    static_cast<double>(n * k * (2 * n - 3 * k - 1));
        }
    }
    return kept;
}

/// Normal clusters of `size` rows each, whose centres lie about `apart` from each other in each column.
inline Grid clusters(Index count, Index size, Index columns, double apart, unsigned seed = 1) {
    const Grid centres = times(cloud(count, columns, 77), apart);
    Grid x = cloud(count * size, columns, seed);
    for (Index i = 0; i < count * size; ++i) std::ranges::transform(x[i], centres[i / size], x[i].begin(), std::plus());
    return x;
}

}  // namespace test
