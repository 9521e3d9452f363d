// What the kinds of LLE compute from one neighbourhood: the Gram matrix of the steps from a point to its neighbours.
#pragma once

#include "backend/formulas/barycenter.hpp"

namespace lowdim::backend {

struct LocalProblem {
    /// `weights` are those of `solve_barycenter`. The axes are the matrix's eigenvectors, largest first, each with its
    /// eigenvalue's share of the trace as its squared length. Those beyond its rank are 0. `centred_axes` take the
    /// steps from the neighbours' mean.
    enum Kind { weights, axes, centred_axes } kind;
    double reg = 0;

    /// The result's rows, each of which has a value for every neighbour.
    constexpr Index rows(Index neighbors, Index columns) const {
        return kind == weights ? 1 : std::min(neighbors, columns);
    }
};

namespace local {

/// The share of the trace under which an eigenvalue is rounding.
inline constexpr double kLeastEigenvalue = 1e-14;

LOWDIM_PORTABLE double product_of(MatrixView<double> rows, Index a, Index b) {
    double sum = 0;
    for (Index j = 0; j < rows.columns; ++j) sum += rows(a, j) * rows(b, j);
    return sum;
}

/// Fills the upper triangle, divides by the trace, and centres the steps if asked to.
LOWDIM_PORTABLE void complete(MatrixView<double> gram, bool centred) {
    const Index count = gram.rows;
    double trace = 0;
    for (Index i = 0; i < count; ++i) trace += gram(i, i);
    for (Index i = 0; i < count && trace > 0; ++i) {
        for (Index j = 0; j <= i; ++j) gram(j, i) = gram(i, j) /= trace;
    }
    for (Index line = 0; centred && line < 2 * count; ++line) {  // each row, and then each column
        double* first = line < count ? &gram(line, 0) : &gram(0, line - count);
        const Index step = line < count ? 1 : gram.stride;
        double sum = 0;
        for (Index j = 0; j < count; ++j) sum += first[j * step];
        for (Index j = 0; j < count; ++j) first[j * step] -= sum / static_cast<double>(count);
    }
}

/// Cholesky's factorisation with pivoting: gram = rowsᵀ · rows. Returns the rank, and leaves the other rows 0.
LOWDIM_PORTABLE Index factor_with_pivots(MatrixView<double> gram, MatrixView<double> rows) {
    for (Index i = 0; i < rows.rows * rows.columns; ++i) rows.data[i] = 0;
    for (Index rank = 0; rank < rows.rows; ++rank) {
        Index pivot = 0;
        for (Index j = 1; j < gram.rows; ++j) pivot = gram(j, j) > gram(pivot, pivot) ? j : pivot;
        if (gram(pivot, pivot) <= kLeastEigenvalue) return rank;
        const double root = std::sqrt(gram(pivot, pivot));
        for (Index j = 0; j < gram.rows; ++j) {
            double rest = gram(pivot, j);
            for (Index k = 0; k < rank && j != pivot; ++k) rest -= rows(k, pivot) * rows(k, j);
            rows(rank, j) = rest / root;
            gram(j, j) -= rows(rank, j) * rows(rank, j);
        }
    }
    return rows.rows;
}

/// Turns two rows to be orthogonal, with the longer first. Returns whether they were not.
LOWDIM_PORTABLE bool turn_pair(MatrixView<double> rows, Index a, Index b) {
    const double aa = product_of(rows, a, a);
    const double bb = product_of(rows, b, b);
    const double ab = product_of(rows, a, b);
    if (ab * ab <= 1e-26 * aa * bb && aa >= bb) return false;
    const double larger = (std::abs(aa - bb) + std::sqrt((aa - bb) * (aa - bb) + 4 * ab * ab)) / 2;
    const double length = std::sqrt(larger * larger + ab * ab);
    const double cosine = (aa >= bb ? larger : ab) / length;
    const double sine = (aa >= bb ? ab : larger) / length;
    for (Index j = 0; j < rows.columns; ++j) {
        const double first = cosine * rows(a, j) + sine * rows(b, j);
        rows(b, j) = cosine * rows(b, j) - sine * rows(a, j);
        rows(a, j) = first;
    }
    return true;
}

}  // namespace local

/// The lower triangle of `gram` is read, and all of it overwritten. `out` has no padding.
///
/// The axes come from Jacobi's rotations of the Cholesky factor (Veselić and Hari, 1989), whose cost follows the rank.
LOWDIM_PORTABLE void solve_local(const LocalProblem& problem, MatrixView<double> gram, MatrixView<double> out) {
    constexpr int kMostSweeps = 30;
    if (problem.kind == LocalProblem::weights) return solve_barycenter(gram, problem.reg, out.data);
    local::complete(gram, problem.kind == LocalProblem::centred_axes);
    const Index rank = local::factor_with_pivots(gram, out);
    bool turned = true;
    for (int sweep = 0; turned && sweep < kMostSweeps; ++sweep) {
        turned = false;
        for (Index a = 0; a < rank; ++a) {
            for (Index b = a + 1; b < rank; ++b) turned |= local::turn_pair(out, a, b);
        }
    }
}

}  // namespace lowdim::backend
