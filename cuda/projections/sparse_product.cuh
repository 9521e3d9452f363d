#pragma once

#include "cuda/tiling.cuh"

namespace lowdim::cuda {

/// Laid out as `Signs` is. Copies share their memory.
struct DeviceSigns {
    Buffer<Index> starts;
    Buffer<SparseEntry> entries;
};

inline constexpr Index kMostOutputs = 1 << 20;  // in one product
inline constexpr int kMostWarps = 32;
inline constexpr SparseEntry kNoEntry = ~SparseEntry{0};  // it lies beyond every column

/// The outputs that a warp owns: their sums take half of a thread's registers.
template <Real T>
inline constexpr int kOwnOutputs = 128 / sizeof(T);

template <Real T>
struct SignedSum {
    MatrixView<const T> in;
    const Index* starts;
    const SparseEntry* entries;
    double factor;
    MatrixView<T> out;
    Flag* not_finite;
    int panel_columns;  ///< a multiple of 32, and no fewer than a block's outputs
    bool aligned;       ///< whether `in` allows 16-byte loads
};

/// Copies a block's rows into its panel, with zeros for those that it lacks, and returns whether this thread saw only
/// finite values: a column may reach no output. A warp takes 32 columns of a few rows at a time, with 16 bytes in each
/// lane, and neighbouring lanes take different rows so that their stores fall in different banks.
template <Real T>
__device__ __forceinline__ bool load_panel(MatrixView<const T> in, bool aligned, T* panel, int stride) {
    constexpr int kSize = kPackSize<T>;
    constexpr int kBands = kWarp / kSize;
    const auto columns = static_cast<int>(in.columns);
    bool finite = true;
#pragma unroll 2
    for (int piece = threadIdx.y; piece / kBands * kWarp < columns; piece += blockDim.y) {
        const int i = piece % kBands * kSize + threadIdx.x % kSize;
        const int j = piece / kBands * kWarp + threadIdx.x / kSize * kSize;
        const Pack<T, kSize> pack = i < in.rows ? load_pack(&in(i, j), columns - j, aligned) : Pack<T, kSize>{};
#pragma unroll
        for (int k = 0; k < kSize; ++k) {
            finite &= isfinite(pack.values[k]);
            panel[i * stride + j + k] = pack.values[k];
        }
    }
    return finite;
}

/// The sum of one output's terms in the panel, for each lane's own row of it. The warp loads up to 32 entries at once,
/// and passes them round. `taken` counts them.
template <Real T>
__device__ __forceinline__ T sum_terms(const T* row, const SparseEntry* entries, unsigned left, SparseEntry begin,
                                       SparseEntry end, unsigned& taken) {
    const unsigned lane = threadIdx.x;
    T sum = 0;
    for (int count = kWarp; count == kWarp; taken += count) {
        const SparseEntry own = taken + lane < left ? entries[taken + lane] : kNoEntry;
        count = __popc(__ballot_sync(kAllLanes, own < end));
#pragma unroll 1
        for (int i = 0; i < count; ++i) {
            const SparseEntry entry = __shfl_sync(kAllLanes, own - begin, i);
            const T value = row[entry / 2];
            sum += entry % 2 == 0 ? value : -value;
        }
    }
    return sum;
}

/// A block owns 32 rows and a run of outputs. A warp owns a few of those outputs, and a lane their sums for one row, so
/// nothing is added twice and there is no atomic. The rows pass through shared memory a panel of columns at a time. Its
/// stride is odd, so a column lies in 32 banks, and one non-zero is one read for all the rows.
template <Real T>
__global__ void __launch_bounds__(kWarp* kMostWarps) add_signed_columns(const SignedSum<T> a) {
    constexpr int kOwn = kOwnOutputs<T>;
    extern __shared__ double shared[];
    T* const panel = reinterpret_cast<T*>(shared);
    const int stride = a.panel_columns + 1;
    const int lane = threadIdx.x;
    const int warp = threadIdx.y;
    const int warps = blockDim.y;
    const Index first_row = Index{blockIdx.x} * kWarp;
    const Index first_output = Index{blockIdx.y} * warps * kOwn;
    const auto rows = static_cast<int>(std::min<Index>(kWarp, a.in.rows - first_row));

    // Lane k also keeps the place in the entries of the warp's output k.
    const Index watched = first_output + warp * kOwn + lane;
    const bool watches = lane < kOwn && watched < a.out.columns;
    Index next = watches ? a.starts[watched] : 0;
    auto left = static_cast<unsigned>(watches ? a.starts[watched + 1] - next : 0);
    T sums[kOwn] = {};
    bool finite = true;

    for (Index begin = 0; begin < a.in.columns; begin += a.panel_columns) {
        const auto columns = static_cast<int>(std::min<Index>(a.panel_columns, a.in.columns - begin));
        finite &= load_panel(a.in.slice_rows(first_row, rows).slice_columns(begin, columns), a.aligned, panel, stride);
        __syncthreads();

        const auto end = static_cast<SparseEntry>(2 * (begin + columns));
        const unsigned with_terms = __ballot_sync(kAllLanes, left > 0 && a.entries[next] < end);
#pragma unroll
        for (int k = 0; k < kOwn; ++k) {
            if ((with_terms >> k & 1) == 0) continue;
            unsigned taken = 0;
            sums[k] += sum_terms(panel + lane * stride, a.entries + __shfl_sync(kAllLanes, next, k),
                                 __shfl_sync(kAllLanes, left, k), static_cast<SparseEntry>(2 * begin), end, taken);
            if (lane == k) {
                next += taken;
                left -= taken;
            }
        }
        __syncthreads();
    }

    // The sums go through the panel too, so that a warp writes along a row.
#pragma unroll
    for (int k = 0; k < kOwn; ++k) panel[lane * stride + warp * kOwn + k] = sums[k];
    __syncthreads();
    const auto outputs = static_cast<int>(std::min<Index>(warps * kOwn, a.out.columns - first_output));
    for (int i = warp; i < rows; i += warps) {
        for (int j = lane; j < outputs; j += kWarp) {
            const auto result = static_cast<T>(a.factor * panel[i * stride + j]);
            finite &= isfinite(result);
            a.out(first_row + i, first_output + j) = result;
        }
    }
    if (!finite) *a.not_finite = 1;
}

/// Queues out = factor · in · signsᵀ. The flag is raised if an input or a result is not finite.
template <Real T>
void multiply_by_signs(Context& context, MatrixView<const T> in, const DeviceSigns& signs, double factor,
                       MatrixView<T> out, Flag* not_finite) {
    constexpr Index kOwn = kOwnOutputs<T>;
    constexpr Index kColumnBytes = kWarp * sizeof(T);
    const auto most_bytes = static_cast<int>(context.card().shared_bytes);
    const Index most_columns = (most_bytes / kColumnBytes - 1) / kWarp * kWarp;

    // Every block reads its rows whole, so blocks are as large as they can be while there are enough to fill the GPU.
    const Index tiles = divide_up(in.rows, kWarp);
    const Index all_warps = divide_up(out.columns, kOwn);
    const Index runs = std::max(divide_up(all_warps, std::min<Index>(kMostWarps, most_columns / kOwn)),
                                std::min(context.card().multiprocessors / tiles, all_warps / 8));
    const Index warps = std::max<Index>(divide_up(all_warps, runs), 8);
    const Index panel_columns = round_up(std::max(std::min(in.columns, most_columns), warps * kOwn), kWarp);

    LOWDIM_CHECKED(cudaFuncSetAttribute, add_signed_columns<T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                   most_bytes);
    const dim3 grid(tiles, divide_up(all_warps, warps));
    launch(context, "add_signed_columns", add_signed_columns<T>,
           Shape(grid, dim3(kWarp, warps), (panel_columns + 1) * kColumnBytes),
           {in, signs.starts.data(), signs.entries.data(), factor, out, not_finite, static_cast<int>(panel_columns),
            allows_wide_access(in)});
}

}  // namespace lowdim::cuda
