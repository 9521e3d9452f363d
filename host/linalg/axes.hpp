#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "backend/backend.hpp"
#include "core/host_matrix.hpp"

namespace lowdim::linalg {

/// What a solver finds: the variances that it can tell from 0, largest first and with a divisor of N, and on request
/// the first of their directions, as orthonormal rows.
struct Axes {
    std::vector<double> values;
    std::function<Matrix<double>(Index count)> vectors{};
    bool partial = false;  ///< whether there may be more, which were not sought
};

/// Below these shares of the largest, a variance is rounding: in a float64 eigensolver, and in an SVD.
inline constexpr double kEigenFloor = 1e-13;
inline constexpr double kSvdFloor = kEigenFloor * kEigenFloor;

/// Products in float64, and their eigensolver, give a variance to 0.1% down to this share of the largest.
inline constexpr double kLeastShare = 1e-11;

/// How many of the axes hold more than `share` of the largest variance.
inline Index count_above(const Axes& axes, double share) {
    return std::ranges::count_if(axes.values,
                                 [&](double value) { return value > 0 && value > share * axes.values.front(); });
}

/// Keeps no more than `most` axes, and none below `floor` times the largest.
inline Axes truncated(Axes axes, Index most, double floor) {
    const Index kept = std::min(most, count_above(axes, floor));
    axes.partial &= kept == std::ssize(axes.values) && kept < most;
    axes.values.resize(kept);
    return axes;
}

/// Axes whose directions are known already.
inline Axes axes_from(std::vector<double> variances, Matrix<double> directions) {
    return {std::move(variances), [all = std::make_shared<const Matrix<double>>(std::move(directions))](Index count) {
                return copy_as<double>(all->view().slice_rows(0, count));
            }};
}

/// Wraps axes so that they find their directions only once.
inline Axes remembering(Axes axes) {
    return {std::move(axes.values),
            [find = std::move(axes.vectors), found = std::make_shared<Matrix<double>>()](Index count) {
                if (count > found->rows() || count == 0) *found = find(count);
                return copy_as<double>(found->view().slice_rows(0, count));
            },
            axes.partial};
}

/// The SVD of a matrix on the host: its squared singular values down to `floor` times the largest, and their right
/// vectors. Small ones keep their relative accuracy even if the columns' scales differ by any number of digits.
Axes singular_axes(Backend& backend, Matrix<double> matrix, double floor);

}  // namespace lowdim::linalg
