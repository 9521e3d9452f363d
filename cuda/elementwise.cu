#include "cuda/elementwise.hpp"
#include "cuda/launch.cuh"

namespace lowdim::cuda {
namespace {

/// A thread owns an element.
template <Real From, Real To>
__global__ void __launch_bounds__(kItemThreads)
    convert_elements(MatrixView<const From> from, MatrixView<To> to, bool add) {
    const Index row = thread_index() / to.columns;
    const Index column = thread_index() % to.columns;
    if (row < to.rows) to(row, column) = static_cast<To>(from(row, column)) + (add ? to(row, column) : 0);
}

/// A thread owns an element.
__global__ void __launch_bounds__(kItemThreads) clear_elements_above(MatrixView<double> square) {
    const Index row = thread_index() / square.columns;
    const Index column = thread_index() % square.columns;
    if (column > row) square(row, column) = 0;
}

/// A thread owns an element.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) flag_elements(MatrixView<const T> values, int* flag) {
    const Index row = thread_index() / values.columns;
    if (row < values.rows && !isfinite(values(row, thread_index() % values.columns))) *flag = 1;
}

/// A warp owns a row.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) sum_row_squares(MatrixView<const T> rows, double* sums) {
    const Index row = thread_index() / kWarp;
    const int lane = lane_index();
    if (row >= rows.rows) return;
    double sum = 0;
    for (Index j = lane; j < rows.columns; j += kWarp) sum += static_cast<double>(rows(row, j)) * rows(row, j);
    sum = sum_over_warp(sum);
    if (lane == 0) sums[row] = sum;
}

}  // namespace

template <Real From, Real To>
void convert(Context& context, MatrixView<const From> from, MatrixView<To> to, bool add) {
    launch(context, "convert_elements", convert_elements<From, To>, to.rows * to.columns, from, to, add);
}

template <Real T>
void flag_non_finite(Context& context, MatrixView<const T> values, int* flag) {
    launch(context, "flag_elements", flag_elements<T>, values.rows * values.columns, values, flag);
}

void clear_upper(Context& context, MatrixView<double> square) {
    launch(context, "clear_elements_above", clear_elements_above, square.rows * square.columns, square);
}

template <Real T>
void row_squares(Context& context, MatrixView<const T> rows, double* sums) {
    launch(context, "sum_row_squares", sum_row_squares<T>, rows.rows * kWarp, rows, sums);
}

template void convert(Context&, MatrixView<const float>, MatrixView<double>, bool);
template void convert(Context&, MatrixView<const double>, MatrixView<float>, bool);
template void convert(Context&, MatrixView<const double>, MatrixView<double>, bool);
template void flag_non_finite(Context&, MatrixView<const float>, int*);
template void flag_non_finite(Context&, MatrixView<const double>, int*);
template void row_squares(Context&, MatrixView<const float>, double*);
template void row_squares(Context&, MatrixView<const double>, double*);

}  // namespace lowdim::cuda
