// Small steps between products. Each is queued on the context's stream, and every pointer is to device memory.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// Whether the current GPU can load this file's kernels, and so all of them: they are built alike.
cudaError_t load_a_kernel();

/// to = from, or to += from if it is to `add`, in the precision of `to`.
template <Real From, Real To>
void convert(Context& context, MatrixView<const From> from, MatrixView<To> to, bool add = false);

/// to = from, for samples of any type and strides.
template <Real T>
void widen(Context& context, const Samples& from, MatrixView<T> to);

/// Raises the flag to the complement of the first cell that is not finite, counting in row order from `first_row`.
template <Real T>
void flag_non_finite(Context& context, MatrixView<const T> values, Flag* flag, Index first_row = 0);

/// Zeroes what lies above the diagonal.
void clear_upper(Context& context, MatrixView<double> square);

/// `Algebra::rescale`.
void rescale_lines(Context& context, MatrixView<const double> lower, const RescaledLine* lines, MatrixView<double> out);

/// Each row's sum of squares.
template <Real T>
void row_squares(Context& context, MatrixView<const T> rows, double* sums);

}  // namespace lowdim::cuda
