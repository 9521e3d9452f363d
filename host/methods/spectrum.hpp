#pragma once

#include "backend/backend.hpp"
#include "lowdim/spectrum.hpp"

namespace lowdim::methods {

/// The share of the total variance that rounding can move, for data of this precision.
constexpr double resolution(Dtype dtype) { return dtype == Dtype::f32 ? 1e-6 : 1e-13; }

/// As `lowdim::decompose`, for a matrix that is known to be sound and may be in native memory.
Spectrum sorted_spectrum(backend::Backend& backend, MatrixView<const double> symmetric, Index vectors);

}  // namespace lowdim::methods
