#pragma once

#include <numeric>

#include "support/harness.hpp"
#include "support/pca_reference.hpp"

namespace test {

inline void check_orthonormal(const Pca& pca) {
    const Grid components = to_grid(pca.components());
    CHECK(largest_difference(product(components, transpose(components)), identity(pca.n_components())) < 1e-12);
}

/// Everything that the model holds is what the reference gives for `x`, whose kept variances must be distinct.
template <Real T>
void check_model(const Pca& pca, const Grid& x, Index count) {
    const Eigenpairs expected = principal_axes(scaled(x, pca.standardized()));
    const double tolerance = kTolerance<T> * expected.values.front();
    const Vector variances = first(expected.values, count);
    const double total = std::reduce(expected.values.begin(), expected.values.end());
    const auto left = static_cast<double>(std::ssize(expected.values) - count);
    Vector squares = to_vector(pca.singular_values());
    for (double& value : squares) value *= value / static_cast<double>(x.size() - 1);

    REQUIRE(pca.n_components() == count);
    CHECK(pca.rows() == std::ssize(x));
    CHECK(largest_difference(to_vector(pca.explained_variance()), variances) < tolerance);
    CHECK(largest_difference(squares, variances) < tolerance);
    CHECK(largest_difference({to_vector(pca.explained_variance_ratio())}, times({variances}, 1 / total)) <
          kTolerance<T>);
    CHECK(std::abs(pca.noise_variance() * left - (total - std::reduce(variances.begin(), variances.end()))) <
          tolerance * std::max(left, 1.0) * 2);
    CHECK(largest_difference(to_grid(pca.components()), first(expected.vectors, count)) < 1000 * kTolerance<T>);
    CHECK(largest_difference(to_vector(pca.mean()), means(x)) < 1e-9);
    CHECK(largest_difference(to_vector(pca.scale()), pca.standardized() ? deviations(x) : Vector(x.front().size(), 1)) <
          1e-9);
    check_orthonormal(pca);
}

/// The largest of |a / b − 1|.
inline double largest_relative_difference(std::span<const double> a, const Vector& b) {
    Vector ratios = to_vector(a);
    for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k) ratios[k] /= b[k];
    return largest_difference(ratios, Vector(b.size(), 1));
}

/// Low-rank rows plus noise, with every column far from 0.
inline Grid offset_low_rank(Index rows, Index columns, Index rank, double noise = 0.1) {
    Grid x = low_rank(rows, columns, rank, noise);
    for (Vector& row : x) {
        for (Index j = 0; j < columns; ++j) row[j] += j % 2 == 0 ? 250 : -7;
    }
    return x;
}

}  // namespace test
