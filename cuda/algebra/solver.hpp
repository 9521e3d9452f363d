// cuSOLVER on row-major views in device memory.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::solver {

/// Returns the eigenvalues, smallest first. With vectors, each row of `a` becomes that of its value.
std::vector<double> symmetric_eigen(Context& context, MatrixView<double> a, bool with_vectors);

/// Replaces each row b of `sides` by the x with a x = b, and overwrites the symmetric `a`. Returns false, and solves
/// nothing, if that is not positive definite.
bool solve_positive(Context& context, MatrixView<double> a, MatrixView<double> sides);

/// Replaces the first `a.rows` columns of `a` by L, where a = LQ, with zeros above the diagonal. It
/// overwrites the rest.
void reduce_to_lower(Context& context, MatrixView<double> a);

}  // namespace lowdim::cuda::solver
