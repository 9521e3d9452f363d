#pragma once

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::methods {

/// The factor of AᵀA + shift · I.
struct ShiftedFactor {
    std::unique_ptr<backend::NormalFactor> factor;
    double shift = 0;
};

/// With about the least shift that rounding allows. Throws `OutOfMemory` before it starts on what would not fit beside
/// `other_bytes`.
ShiftedFactor factor_shifted(backend::Backend& cpu, const backend::SparseSquare& a, double other_bytes,
                             const ProgressCallback& progress);

}  // namespace lowdim::methods
