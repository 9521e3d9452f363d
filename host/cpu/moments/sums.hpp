// Adding a block's results, in its own precision, to totals in float64.
#pragma once

#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// The lower triangle of total += more + weight · shifts shiftsᵀ, which is Chan's update.
template <Real T>
void add_to_lower(MatrixView<double> total, MatrixView<const T> more, double weight, const double* shifts, int threads);

}  // namespace lowdim::cpu
