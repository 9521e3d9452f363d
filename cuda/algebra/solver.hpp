// cuSOLVER on row-major views in device memory.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::solver {

/// The eigensystem of a matrix in any memory, with one wait. Nothing, if it is past cuSOLVER's largest order or the
/// device could not hold its workspace.
std::optional<Eigensystem> symmetric_eigen(const SharedContext& context, MatrixView<const double> symmetric,
                                           const Wanted& wanted);

/// Queues the replacement of `a`'s lower triangle by L, where a = LLᵀ. The result becomes 0 if `a` is positive
/// definite.
Buffer<int> cholesky(Context& context, MatrixView<double> a);

/// Queues the replacement of each row b of `sides` by the x with LLᵀx = b.
void solve_factored(Context& context, MatrixView<const double> lower, MatrixView<double> sides);

/// Replaces the first `a.rows` columns of `a` by L, where a = LQ, with zeros above the diagonal. It
/// overwrites the rest.
void reduce_to_lower(Context& context, MatrixView<double> a);

}  // namespace lowdim::cuda::solver
