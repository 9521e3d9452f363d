#pragma once

#include <cmath>

#include "support/harness.hpp"
#include "support/random_reference.hpp"

namespace test {

inline RandomProjection fit_projection(ProjectionKind kind, const Samples& samples, const ProjectionOptions& options,
                                       const Device& on = device()) {
    if (kind == ProjectionKind::hadamard) return fit_hadamard(on, samples, options);
    return kind == ProjectionKind::sparse ? fit_sparse(on, samples, options) : fit_gaussian(on, samples, options);
}

/// The model for this many columns, of which a fit needs nothing else.
inline RandomProjection projection_of(ProjectionKind kind, Index columns, const ProjectionOptions& options) {
    const std::vector<float> row(columns);
    return fit_projection(kind, MatrixView<const float>{row.data(), 1, columns}, options);
}

/// The scores are z times the matrix that the CPU reads out, to a few roundings of the largest.
template <Real T>
void check_scores(const Grid& scores, const RandomProjection& model, const Grid& z) {
    const Grid expected = product(z, transpose(to_grid(model.components(Device::cpu()))));
    CHECK(largest_difference(scores, expected) <= 2 * kTolerance<T> * largest_difference(expected, times(expected, 0)));
}

}  // namespace test
