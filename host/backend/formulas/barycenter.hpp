#pragma once

#include <cmath>
#include <limits>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// Cholesky's factorisation of the lower triangle, in place, with the reciprocals of the pivots on the diagonal. It
/// fails at a pivot whose square is not above `least`.
LOWDIM_PORTABLE bool factor_small(MatrixView<double> a, double least) {
    for (Index i = 0; i < a.rows; ++i) {
        for (Index j = 0; j <= i; ++j) {
            double rest = a(i, j);
            for (Index k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
            if (j == i && !(rest > least)) return false;
            a(i, j) = j < i ? rest * a(j, j) : 1 / std::sqrt(rest);
        }
    }
    return true;
}

/// The weights, summing to 1, that best rebuild a point from its neighbours: (G + reg · trace(G) · I) w ∝ 1.
///
/// G is the Gram matrix of the steps from the point to each neighbour. Its lower triangle is read and overwritten. The
/// weights are NaN if the system is singular to rounding, or not finite.
template <auto Factor = factor_small>
LOWDIM_PORTABLE void solve_barycenter(MatrixView<double> gram, double reg, double* weights) {
    const Index count = gram.rows;
    double trace = 0;
    for (Index i = 0; i < count; ++i) trace += gram(i, i);
    const double unit = trace > 0 ? 1 / ((1 + reg) * trace) : 1;
    for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j <= i; ++j) gram(i, j) *= unit;
        gram(i, i) += reg / (1 + reg);
    }
    if (!Factor(gram, 8 * std::numeric_limits<double>::epsilon())) {
        for (Index i = 0; i < count; ++i) weights[i] = std::numeric_limits<double>::quiet_NaN();
        return;
    }

    for (Index i = 0; i < count; ++i) {
        double rest = 1;
        for (Index k = 0; k < i; ++k) rest -= gram(i, k) * weights[k];
        weights[i] = rest * gram(i, i);
    }
    double total = 0;
    for (Index i = count - 1; i >= 0; --i) {
        const double weight = weights[i] *= gram(i, i);
        for (Index k = 0; k < i; ++k) weights[k] -= gram(i, k) * weight;
        total += weight;
    }
    for (Index i = 0; i < count; ++i) weights[i] /= total;
}

}  // namespace lowdim::backend
