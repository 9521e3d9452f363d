// Neighbours and LLE by brute force and dense algebra, in plain float64 loops.
#pragma once

#include "support/reference.hpp"

namespace test {

using IndexGrid = std::vector<std::vector<lowdim::Index>>;

double distance(const Vector& a, const Vector& b);

/// For each of `queries`, its nearest rows of `x`. If they are the same object, none is its own neighbour.
IndexGrid brute_neighbors(const Grid& x, const Grid& queries, lowdim::Index count);

/// W, dense: a row for each query, and a column for each row of `x`.
Grid dense_weights(const Grid& x, const Grid& queries, lowdim::Index count, double reg = 1e-3);

/// (I − W)ᵀ(I − W)
Grid lle_matrix(const Grid& weights);

/// An orthonormal basis, a vector per row, for the `count` bottom eigenvectors after the constant one.
Grid bottom_span(Grid matrix, lowdim::Index count);

/// The length of the largest part of any of `vectors` that lies outside the span.
double outside_span(const Grid& vectors, const Grid& span);

double spearman(const Vector& a, const Vector& b);

}  // namespace test
