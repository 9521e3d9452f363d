#pragma once

#include "methods/lle/residual_matrix.hpp"

namespace lowdim::methods {

/// The factor of AᵀA + shift · I.
struct ShiftedFactor {
    std::unique_ptr<backend::SparseFactor> factor;
    double shift = 0;
};

/// The Cholesky factor, with about the least shift that rounding allows. Throws `OutOfMemory` before it starts on what
/// would not fit beside `other_bytes`.
ShiftedFactor factor_shifted(backend::HostBackend& cpu, const ResidualMatrix& a, double other_bytes,
                             const ProgressCallback& progress);

}  // namespace lowdim::methods
