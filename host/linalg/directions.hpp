// Conventions for the vectors that the methods find.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/host_matrix.hpp"

namespace lowdim::linalg {

inline void multiply(std::span<double> vector, double factor) {
    for (double& value : vector) value *= factor;
}

/// Scales to length 1. The zero vector stays as it is.
inline void normalize(std::span<double> vector) {
    const double length = std::sqrt(dot(vector, vector));
    if (length > 0) multiply(vector, 1 / length);
}

/// Leaves what is orthogonal to every row of `basis`, whose rows are orthonormal.
inline void remove_projection(std::span<double> vector, MatrixView<const double> basis) {
    for (Index row = 0; row < basis.rows; ++row) {
        add_multiple(vector, -dot(basis.row(row), vector), basis.row(row));
    }
}

/// The unit vector along that.
inline void orthonormalize(std::span<double> vector, MatrixView<const double> basis) {
    remove_projection(vector, basis);
    normalize(vector);
}

/// The factor, 1 or −1, that makes the largest-magnitude entry positive. Entries within 1e-4 of the largest tie and
/// the first wins, so that rounding decides no sign.
inline double sign_of(std::span<const double> vector) {
    const double largest = largest_magnitude(vector);
    const auto first =
        std::ranges::find_if(vector, [&](double value) { return std::abs(value) >= largest * (1 - 1e-4); });
    return first != vector.end() && *first < 0 ? -1 : 1;
}

inline void fix_signs(MatrixView<double> vectors) {
    for (Index k = 0; k < vectors.rows; ++k) multiply(vectors.row(k), sign_of(vectors.row(k)));
}

}  // namespace lowdim::linalg
