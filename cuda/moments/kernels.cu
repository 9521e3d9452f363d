#include <bit>

#include "cuda/moments/kernels.hpp"
#include "cuda/tiling.cuh"

namespace lowdim::cuda {
namespace {

/// Tiled as in tiling.cuh. Each row of blocks leaves one row of `partials`.
template <Real T>
__global__ void __launch_bounds__(kTileThreads)
    survey(PickedRows<T> rows, const ColumnScale* centring, bool aligned, ColumnSums* partials) {
    constexpr int kSize = kPackSize<T>;
    const OwnColumns<kSize> columns(rows.block.columns, aligned);
    Pack<T, kSize> low = columns.load(rows[0]);
    Pack<T, kSize> high = low;
    double prescale[kSize];
    double origin[kSize];
    double sum[kSize] = {};
    double squares[kSize] = {};
#pragma unroll
    for (int k = 0; k < kSize; ++k) {
        prescale[k] = columns.has(k) ? centring[columns[k]].prescale : 0;
        origin[k] = low.values[k] * prescale[k];
    }

    for_each_own_row(rows, columns, [&](Index, const Pack<T, kSize>& pack) {
#pragma unroll
        for (int k = 0; k < kSize; ++k) {
            const double deviation = pack.values[k] * prescale[k] - origin[k];
            sum[k] += deviation;
            squares[k] += deviation * deviation;
            low.values[k] = min(low.values[k], pack.values[k]);
            high.values[k] = max(high.values[k], pack.values[k]);
        }
    });

#pragma unroll
    for (int k = 0; k < kSize; ++k) {
        const ColumnSums total = sum_over_y(ColumnSums{sum[k], squares[k], low.values[k], high.values[k]});
        if (threadIdx.y == 0 && columns.has(k)) partials[blockIdx.y * rows.block.columns + columns[k]] = total;
    }
}

/// A block owns a few columns in x, and shares their partial sums out in y.
template <Real T>
__global__ void __launch_bounds__(kTileThreads)
    fold_survey(PickedRows<T> rows, const ColumnSums* partials, Index slices, RunningColumns running) {
    const Index columns = rows.block.columns;
    const Index own = Index{blockIdx.x} * blockDim.x + threadIdx.x;
    const Index column = std::min(own, columns - 1);
    const double first = rows[0][column];
    ColumnSums sums{0, 0, first, first};
    for (Index slice = threadIdx.y; slice < slices; slice += blockDim.y) sums += partials[slice * columns + column];
    sums = sum_over_y(sums);
    if (threadIdx.y > 0 || own >= columns) return;

    ColumnScale& centring = running.centring[column];
    const ColumnMoments block = running.block[column] = block_moments(first * centring.prescale, sums, rows.count);
    centring.origin = block.origin;
    centring.offset = block.offset;
    running.shifts[column] = merge(running.moments[column], running.rows, block, rows.count);
}

/// A block owns a stretch of one row of the triangle in x, and shares the slices out in y.
template <Real T>
__global__ void __launch_bounds__(kTileThreads)
    fold_products(const T* slices, Index count, double weight, const double* shifts, MatrixView<double> total) {
    const Index size = total.rows;
    const Index i = blockIdx.x;
    const Index j = Index{blockIdx.y} * blockDim.x + threadIdx.x;
    if (j - threadIdx.x > i) return;
    double sum = 0;
    if (j <= i) {
        for (Index slice = threadIdx.y; slice < count; slice += blockDim.y)
            sum += slices[(slice * size + i) * size + j];
    }
    sum = sum_over_y(sum);
    if (threadIdx.y == 0 && j <= i) total(i, j) += sum + weight * shifts[i] * shifts[j];
}

/// A block with enough threads in y for `count` terms, up to `most`.
dim3 folding_block(Index count, unsigned most) {
    constexpr Index kTermsPerThread = 8;
    const unsigned depth = std::min(std::bit_ceil(static_cast<unsigned>(divide_up(count, kTermsPerThread))), most);
    return {kTileThreads / depth, depth};
}

}  // namespace

template <Real T>
Index survey_scratch(const Context& context, Index rows, Index columns) {
    return tile<T>(context, rows, columns).grid.y * columns;
}

template <Real T>
void merge_columns(Context& context, const PickedRows<T>& rows, const RunningColumns& running, ColumnSums* scratch) {
    const Shape tiles = tile<T>(context, rows.count, rows.block.columns);
    launch(context, "survey", survey<T>, tiles, rows, running.centring, allows_wide_access(rows.block), scratch);
    const dim3 folding = folding_block(tiles.grid.y, 64);
    launch(context, "fold_survey", fold_survey<T>, Shape(divide_up(rows.block.columns, folding.x), folding), rows,
           scratch, tiles.grid.y, running);
}

template <Real T>
void merge_products(Context& context, const T* slices, Index count, double weight, const double* shifts,
                    MatrixView<double> total) {
    const dim3 block = folding_block(count, 32);
    const dim3 grid(total.rows, divide_up(total.columns, block.x));
    launch(context, "fold_products", fold_products<T>, {grid, block}, slices, count, weight, shifts, total);
}

template Index survey_scratch<float>(const Context&, Index, Index);
template Index survey_scratch<double>(const Context&, Index, Index);
template void merge_columns(Context&, const PickedRows<float>&, const RunningColumns&, ColumnSums*);
template void merge_columns(Context&, const PickedRows<double>&, const RunningColumns&, ColumnSums*);
template void merge_products(Context&, const float*, Index, double, const double*, MatrixView<double>);
template void merge_products(Context&, const double*, Index, double, const double*, MatrixView<double>);

}  // namespace lowdim::cuda
