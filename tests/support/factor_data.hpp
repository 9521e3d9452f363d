#pragma once

#include <cmath>

#include "support/harness.hpp"

namespace test {

/// A rank, plus noise whose level differs fourfold between the columns, in mixed units and far from 0.
inline Grid factors_and_noise(Index rows, Index columns, Index rank, double noise, unsigned seed = 1) {
    Grid x = product(cloud(rows, rank, seed), times(cloud(rank, columns, seed + 100), 1 / std::sqrt(rank)));
    const Grid errors = cloud(rows, columns, seed + 200);
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j) {
            const auto at = static_cast<double>(j);
            x[i][j] = (x[i][j] + noise * std::exp(0.7 * std::sin(2 * at)) * errors[i][j]) * std::exp(2 * std::cos(at)) +
                      7 * at;
        }
    }
    return x;
}

inline Grid beside(Grid left, const Grid& right) {
    for (std::size_t i = 0; i < left.size(); ++i) left[i].insert(left[i].end(), right[i].begin(), right[i].end());
    return left;
}

inline Analysis analysis_of(const Grid& x, const NetworkOptions& options = {}) {
    return analyze(device(), Data<double>(x).samples(), {options});
}

/// Both linear estimates, and the answer, are `rank`.
inline void check_rank(const Analysis& analysis, Index rank) {
    CHECK(analysis.dimension.spectrum == rank);
    CHECK(analysis.dimension.network == rank);
    CHECK(analysis.dimension.value == rank);
    CHECK(analysis.dimension.range == std::array{rank, rank});
}

using Indices = std::vector<Index>;

}  // namespace test
