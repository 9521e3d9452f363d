#include "cuda/algebra/elementwise.hpp"
#include "cuda/storage/select.hpp"
#include "cuda/tiling.cuh"

namespace lowdim::cuda {
namespace {

/// Tiled as in tiling.cuh.
template <Real From, Real To>
__global__ void __launch_bounds__(kTileThreads)
    convert_elements(PickedRows<From> from, MatrixView<To> to, bool add, bool aligned) {
    constexpr int kSize = kPackSize<float>;
    const OwnColumns<kSize> columns(to.columns, aligned);
    for_each_own_row(from, columns, [&](Index row, const Pack<From, kSize>& in) {
        Pack<To, kSize> result = add ? columns.load(&to(row, 0)) : Pack<To, kSize>{};
#pragma unroll
        for (int k = 0; k < kSize; ++k) result.values[k] += static_cast<To>(in.values[k]);
        columns.store(&to(row, 0), result);
    });
}

/// A block owns a square of 32 × 32, which it reads along the shorter stride, and writes along its rows.
template <Storable From, Real To>
__global__ void __launch_bounds__(kItemThreads)
    widen_squares(const From* from, Strides strides, bool by_columns, MatrixView<To> to) {
    __shared__ To square[kWarp][kWarp + 1];
    const Index across = divide_up(to.columns, kWarp);
    const Index row = blockIdx.x / across * kWarp;
    const Index column = blockIdx.x % across * kWarp;
    for (int line = threadIdx.x / kWarp; line < kWarp; line += kItemThreads / kWarp) {
        const int i = by_columns ? lane_index() : line;
        const int j = by_columns ? line : lane_index();
        if (row + i < to.rows && column + j < to.columns)
            square[i][j] = static_cast<To>(from[(row + i) * strides.row + (column + j) * strides.column]);
    }
    __syncthreads();
    for (int i = threadIdx.x / kWarp; i < kWarp; i += kItemThreads / kWarp) {
        if (row + i < to.rows && column + lane_index() < to.columns)
            to(row + i, column + lane_index()) = square[i][lane_index()];
    }
}

/// A thread owns an element.
__global__ void __launch_bounds__(kItemThreads) clear_elements_above(MatrixView<double> square) {
    const Index row = thread_index() / square.columns;
    const Index column = thread_index() % square.columns;
    if (column > row) square(row, column) = 0;
}

/// A block owns a row of the lower triangle, and its mirror.
__global__ void __launch_bounds__(kItemThreads)
    rescale_elements(MatrixView<const double> lower, const RescaledLine* lines, MatrixView<double> out) {
    const Index i = blockIdx.x;
    for (Index j = threadIdx.x; j <= i; j += kItemThreads)
        out(i, j) = out(j, i) = rescaled(lower(lines[i].from, lines[j].from), lines[i], lines[j]);
}

/// Tiled as in tiling.cuh.
template <Real T>
__global__ void __launch_bounds__(kTileThreads)
    flag_elements(PickedRows<T> rows, bool aligned, Flag* flag, Index first_row) {
    const OwnColumns<kPackSize<T>> columns(rows.block.columns, aligned);
    Flag own = 0;
    for_each_own_row(rows, columns, [&](Index row, const auto& pack) {
#pragma unroll
        for (int k = 0; k < kPackSize<T>; ++k) {
            if (!isfinite(pack.values[k])) own = max(own, ~Flag((first_row + row) * rows.block.columns + columns[k]));
        }
    });
    if (own > 0) atomicMax(flag, own);
}

/// A warp owns a row.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) sum_row_squares(MatrixView<const T> rows, bool aligned, double* sums) {
    constexpr int kSize = kPackSize<T>;
    const Index row = thread_index() / kWarp;
    const int lane = lane_index();
    if (row >= rows.rows) return;
    double sum = 0;
    for (Index j = lane * kSize; j < rows.columns; j += kWarp * kSize) {
        const auto pack = load_pack(&rows(row, j), rows.columns - j, aligned);
#pragma unroll
        for (const double value : pack.values) sum += value * value;
    }
    sum = sum_over_lanes(sum);
    if (lane == 0) sums[row] = sum;
}

}  // namespace

cudaError_t load_a_kernel() {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, clear_elements_above);
}

template <Real From, Real To>
void convert(Context& context, MatrixView<const From> from, MatrixView<To> to, bool add) {
    launch(context, "convert_elements", convert_elements<From, To>, tile<float>(context, to.rows, to.columns), {from},
           to, add, allows_wide_access(from) && allows_wide_access(to));
}

template <Real T>
void widen(Context& context, const Samples& from, MatrixView<T> to) {
    const Strides strides = from.strides();
    with_element(from.element(), [&]<Storable From>(From) {
        launch(context, "widen_squares", widen_squares<From, T>,
               divide_up(to.rows, kWarp) * divide_up(to.columns, kWarp) * kItemThreads,
               static_cast<const From*>(from.data()), strides, std::abs(strides.row) < std::abs(strides.column), to);
    });
}

template <Real T>
void flag_non_finite(Context& context, MatrixView<const T> values, Flag* flag, Index first_row) {
    launch(context, "flag_elements", flag_elements<T>, tile<T>(context, values.rows, values.columns), {values},
           allows_wide_access(values), flag, first_row);
}

void clear_upper(Context& context, MatrixView<double> square) {
    launch(context, "clear_elements_above", clear_elements_above, square.rows * square.columns, square);
}

void rescale_lines(Context& context, MatrixView<const double> lower, const RescaledLine* lines,
                   MatrixView<double> out) {
    launch(context, "rescale_elements", rescale_elements, out.rows * kItemThreads, lower, lines, out);
}

template <Real T>
void row_squares(Context& context, MatrixView<const T> rows, double* sums) {
    launch(context, "sum_row_squares", sum_row_squares<T>, rows.rows * kWarp, rows, allows_wide_access(rows), sums);
}

template void convert(Context&, MatrixView<const float>, MatrixView<double>, bool);
template void convert(Context&, MatrixView<const double>, MatrixView<float>, bool);
template void convert(Context&, MatrixView<const double>, MatrixView<double>, bool);
template void widen(Context&, const Samples&, MatrixView<float>);
template void widen(Context&, const Samples&, MatrixView<double>);
template void flag_non_finite(Context&, MatrixView<const float>, Flag*, Index);
template void flag_non_finite(Context&, MatrixView<const double>, Flag*, Index);
template void row_squares(Context&, MatrixView<const float>, double*);
template void row_squares(Context&, MatrixView<const double>, double*);

}  // namespace lowdim::cuda
