#pragma once

#include "lowdim/lle.hpp"
#include "methods/lle/residual_matrix.hpp"

namespace lowdim::methods {

/// The fewest neighbours with which a variant constrains its embedding.
Index fewest_neighbors(LleVariant variant, Index dimensions);

/// `weights` rebuild each point from its neighbours. `solve` gives each one's result for another problem.
LocalResiduals local_residuals(const LleOptions& options, std::span<const backend::Neighbor> neighbors,
                               MatrixView<const double> weights,
                               const std::function<Matrix<double>(const backend::LocalProblem&)>& solve);

}  // namespace lowdim::methods
