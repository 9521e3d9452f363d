#pragma once

#include "methods/method.hpp"

namespace lowdim::methods {

/// I − W, with the points renumbered so that neighbours lie close in memory. Every later step is faster for it.
struct ResidualMatrix {
    SparseMatrix matrix;
    std::vector<Index> place_of_point;
};

/// `weights` has a row for each point, over its neighbours.
ResidualMatrix residual_matrix(std::span<const backend::Neighbor> neighbors, MatrixView<const double> weights);

}  // namespace lowdim::methods
