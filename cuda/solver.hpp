// cuSOLVER on row-major views in device memory.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::solver {

/// Returns the eigenvalues, smallest first. With vectors, each row of `a` becomes that of its value.
std::vector<double> symmetric_eigen(Context& context, MatrixView<double> a, bool with_vectors);

/// Replaces the first `a.rows` columns of `a` by L, where a = LQ, with zeros above the diagonal. It
/// overwrites the rest.
void reduce_to_lower(Context& context, MatrixView<double> a);

}  // namespace lowdim::cuda::solver
