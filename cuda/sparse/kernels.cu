#include <cmath>

#include "cuda/launch.cuh"
#include "cuda/sparse/kernels.hpp"

namespace lowdim::cuda::sparse {
namespace {

__device__ Index warp_index() { return thread_index() / kWarp; }

__device__ double value_at(const Csr& x, Index at) {
    return x.dtype == Dtype::f32 ? static_cast<const float*>(x.values)[at] : static_cast<const double*>(x.values)[at];
}

/// A warp owns a row.
__global__ void disorder_kernel(Csr x, Index columns, Flag* flag) {
    const Index row = warp_index();
    if (row >= x.rows) return;
    for (Index at = x.starts[row] + lane_index(); at < x.starts[row + 1]; at += kWarp) {
        const int before = at > x.starts[row] ? x.columns[at - 1] : -1;
        if (x.columns[at] <= before || x.columns[at] >= columns) *flag = 1;
    }
}

/// A warp owns a row.
template <Real T>
__global__ void expand_kernel(Csr x, MatrixView<T> dense) {
    const Index row = warp_index();
    if (row >= x.rows) return;
    for (Index at = x.starts[row] + lane_index(); at < x.starts[row + 1]; at += kWarp)
        dense(row, x.columns[at]) = static_cast<const T*>(x.values)[at];
}

/// A thread owns a row of the panel, so that a warp reads each vector in one piece.
template <Real P>
__global__ void to_panel_kernel(MatrixView<const double> vectors, const ColumnScale* scaling, MatrixView<P> panel) {
    const Index j = thread_index();
    if (j >= panel.rows) return;
    const double factor = scaling != nullptr ? scaling[j].factor() : 1;
    for (Index k = 0; k < panel.columns; ++k)
        panel(j, k) = k < vectors.rows ? static_cast<P>(factor * vectors(k, j)) : 0;
}

/// A thread owns a row of the sums.
template <Real S>
__global__ void from_panel_kernel(MatrixView<const S> sums, const ColumnScale* scaling, MatrixView<double> vectors) {
    const Index j = thread_index();
    if (j >= vectors.columns) return;
    const ColumnScale scale = scaling != nullptr ? scaling[j] : ColumnScale();
    for (Index k = 0; k < vectors.rows; ++k)
        vectors(k, j) = scale.factor() * sums(j, k) - scale.shift() * sums(sums.rows - 1, k);
}

template <Real P>
struct alignas(16) Four {
    P lanes[4];
};

constexpr int kStrip = 16;
constexpr int kTeam = kStrip / 4;

/// A warp owns a strip of one row of the result. Each four threads take every eighth entry of x's row, and between
/// them read that entry's strip of the panel in one piece.
template <Real P, Real Out>
__global__ void multiply_kernel(Csr x, MatrixView<const P> panel, const double* offsets, MatrixView<Out> out) {
    const Index strips = divide_up(out.columns, kStrip);
    const Index row = warp_index() / strips;
    if (row >= x.rows) return;
    const Index first = warp_index() % strips * kStrip + lane_index() % kTeam * 4;

    Four<P> sums{};
    const Index end = first < out.columns ? x.starts[row + 1] : 0;
    for (Index at = x.starts[row] + lane_index() / kTeam; at < end; at += kWarp / kTeam) {
        const P value =
            x.dtype == Dtype::f32 ? static_cast<const float*>(x.values)[at] : static_cast<const P*>(x.values)[at];
        const Four<P> weights = *reinterpret_cast<const Four<P>*>(&panel(x.columns[at], first));
#pragma unroll
        for (int k = 0; k < 4; ++k) sums.lanes[k] += value * weights.lanes[k];
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        P sum = sums.lanes[k];
        for (int apart = kWarp / 2; apart >= kTeam; apart /= 2) sum += __shfl_xor_sync(kAllLanes, sum, apart);
        if (lane_index() >= kTeam || first + k >= out.columns) continue;
        Out& result = out(row, first + k);
        result = static_cast<Out>(offsets != nullptr ? sum - offsets[first + k] : sum + result);
    }
}

/// A block owns a column, and its first thread adds up the warps' sums in their order.
template <Real P>
__global__ void add_rows_kernel(MatrixView<const P> panel, double* sums) {
    __shared__ double of_warps[kItemThreads / kWarp];
    double sum = 0;
    for (Index i = threadIdx.x; i < panel.rows; i += kItemThreads) sum += panel(i, blockIdx.x);
    sum = sum_over_lanes(sum);
    if (lane_index() == 0) of_warps[threadIdx.x / kWarp] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (const double own : of_warps) sums[blockIdx.x] += own;
}

/// A warp owns a row, and takes its entries in turn. No two weights of one entry meet in a column.
__global__ void sparse_product_kernel(Csr x, Csr weights, MatrixView<double> sums, Flag* not_finite) {
    const Index row = warp_index();
    if (row >= x.rows) return;
    for (Index at = x.starts[row]; at < x.starts[row + 1]; ++at) {
        const double value = value_at(x, at);
        if (!std::isfinite(value)) *not_finite = 1;
        const int j = x.columns[at];
        for (Index w = weights.starts[j] + lane_index(); w < weights.starts[j + 1]; w += kWarp)
            sums(row, weights.columns[w]) += value * static_cast<const double*>(weights.values)[w];
        __syncwarp();
    }
}

/// A thread owns a column. Its entries in one block are few, so a warp would be mostly idle.
__global__ void column_moments_kernel(Csr transposed, Partition partition, int part, const double* prescale,
                                      ColumnMoments* totals, Index* counts) {
    const Index j = thread_index();
    if (j >= transposed.rows) return;
    EntrySums sums;
    for (Index at = transposed.starts[j]; at < transposed.starts[j + 1]; ++at) {
        if (partition.part_of(transposed.columns[at]) == part) sums.add(value_at(transposed, at), prescale[j]);
    }
    sums.move_to(totals[j], counts[j]);
}

}  // namespace

void flag_disorder(Context& context, const Csr& x, Index columns, Flag* flag) {
    launch(context, "flag_disorder", disorder_kernel, x.rows * kWarp, x, columns, flag);
}

void expand(Context& context, const Csr& x, const AnyView& dense) {
    if (const auto* narrow = std::get_if<MatrixView<float>>(&dense))
        return launch(context, "expand", expand_kernel<float>, x.rows * kWarp, x, *narrow);
    launch(context, "expand", expand_kernel<double>, x.rows * kWarp, x, std::get<MatrixView<double>>(dense));
}

template <Real P>
void to_panel(Context& context, MatrixView<const double> vectors, const ColumnScale* scaling, MatrixView<P> panel) {
    launch(context, "to_panel", to_panel_kernel<P>, panel.rows, vectors, scaling, panel);
}

template <Real S>
void from_panel(Context& context, MatrixView<const S> sums, const ColumnScale* scaling, MatrixView<double> vectors) {
    launch(context, "from_panel", from_panel_kernel<S>, vectors.columns, sums, scaling, vectors);
}

template <Real P, Real Out>
void multiply(Context& context, const Csr& x, MatrixView<const P> panel, const double* offsets, MatrixView<Out> out) {
    launch(context, "sparse multiply", multiply_kernel<P, Out>, x.rows * divide_up(out.columns, kStrip) * kWarp, x,
           panel, offsets, out);
}

template <Real P>
void add_rows(Context& context, MatrixView<const P> panel, double* sums) {
    launch(context, "add_rows", add_rows_kernel<P>, panel.columns * kItemThreads, panel, sums);
}

void add_sparse_product(Context& context, const Csr& x, const Csr& weights, MatrixView<double> sums, Flag* not_finite) {
    launch(context, "add_sparse_product", sparse_product_kernel, x.rows * kWarp, x, weights, sums, not_finite);
}

void add_column_moments(Context& context, const Csr& transposed, const Partition& partition, int part,
                        const double* prescale, ColumnMoments* totals, Index* counts) {
    launch(context, "add_column_moments", column_moments_kernel, transposed.rows, transposed, partition, part, prescale,
           totals, counts);
}

template void add_rows(Context&, MatrixView<const float>, double*);
template void add_rows(Context&, MatrixView<const double>, double*);
template void to_panel(Context&, MatrixView<const double>, const ColumnScale*, MatrixView<float>);
template void to_panel(Context&, MatrixView<const double>, const ColumnScale*, MatrixView<double>);
template void from_panel(Context&, MatrixView<const float>, const ColumnScale*, MatrixView<double>);
template void from_panel(Context&, MatrixView<const double>, const ColumnScale*, MatrixView<double>);
template void multiply(Context&, const Csr&, MatrixView<const float>, const double*, MatrixView<float>);
template void multiply(Context&, const Csr&, MatrixView<const float>, const double*, MatrixView<double>);
template void multiply(Context&, const Csr&, MatrixView<const double>, const double*, MatrixView<double>);

}  // namespace lowdim::cuda::sparse
