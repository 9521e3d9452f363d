#pragma once

#include "lowdim/spectrum.hpp"

namespace lowdim::methods {

/// The share of the total variance that rounding can move, for data of this precision.
constexpr double resolution(Dtype dtype) { return dtype == Dtype::f32 ? 1e-6 : 1e-13; }

/// A clear gap is a drop by this ratio, from a variance that holds this share of the total.
inline constexpr double kGapRatio = 10;
inline constexpr double kSmallestShare = 0.001;

/// Whether the variance after the first k drops by that ratio, and few rows could not explain it.
bool is_clear_drop(double before, double after, Index k, Index rows, Index columns);

}  // namespace lowdim::methods
