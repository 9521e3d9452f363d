// Small steps between products. Each is queued on the context's stream, and every pointer is to device memory.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// to = from, or to += from if it is to `add`, in the precision of `to`.
template <Real From, Real To>
void convert(Context& context, MatrixView<const From> from, MatrixView<To> to, bool add = false);

/// to = from, for samples of any type and strides.
template <Real T>
void widen(Context& context, const Samples& from, MatrixView<T> to);

/// Sets the flag to 1 if any value is not finite.
template <Real T>
void flag_non_finite(Context& context, MatrixView<const T> values, int* flag);

/// Zeroes what lies above the diagonal.
void clear_upper(Context& context, MatrixView<double> square);

/// Each row's sum of squares.
template <Real T>
void row_squares(Context& context, MatrixView<const T> rows, double* sums);

}  // namespace lowdim::cuda
