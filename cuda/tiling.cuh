// How the streaming kernels cover a matrix.
//
// A thread owns 16 bytes' worth of columns for good, so their coefficients and sums stay in its registers. The threads
// of a block lie along a tile of columns in x, and over consecutive rows in y. The grid has the tiles in x, and in y
// enough blocks to fill the GPU, which stride down the rows. So 20 columns keep it as busy as 20,000.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cuda/launch.cuh"

namespace lowdim::cuda {

inline constexpr int kTileThreads = 256;

/// Rows that a thread loads before it uses the first.
inline constexpr int kRowsInFlight = 4;

template <Real T>
inline constexpr int kPackSize = 16 / sizeof(T);

template <Real T, int Size>
struct alignas(16) Pack {
    T values[Size];
};

template <class T>
bool allows_wide_access(MatrixView<T> view) {
    return reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0 && view.stride * sizeof(T) % 16 == 0;
}

/// Up to `count` neighbouring values, and then zeros.
template <Real T>
__device__ Pack<T, kPackSize<T>> load_pack(const T* values, Index count, bool aligned) {
    using Values = Pack<T, kPackSize<T>>;
    if (aligned && count >= kPackSize<T>) return *reinterpret_cast<const Values*>(values);
    Values pack;
#pragma unroll
    for (int k = 0; k < kPackSize<T>; ++k) pack.values[k] = k < count ? values[k] : 0;
    return pack;
}

template <Real T>
Shape tile(const Context& context, Index rows, Index columns) {
    constexpr Index kBlocksPerMultiprocessor = 4;
    constexpr Index kFewestRowsPerThread = 2 * kRowsInFlight;
    const Index packs = divide_up(columns, kPackSize<T>);
    const Index tiles = divide_up(packs, kTileThreads);
    const Index width = divide_up(packs, tiles);
    const Index depth = kTileThreads / width;
    const Index slices = std::min(divide_up(kBlocksPerMultiprocessor * context.card().multiprocessors, tiles),
                                  divide_up(rows, depth * kFewestRowsPerThread));
    return {dim3(tiles, slices), dim3(width, depth)};
}

/// The columns of this thread. They are neighbours where rows are aligned for 16-byte access, and elsewhere a tile's
/// width apart, so that a warp's single loads still coalesce.
template <int Size>
class OwnColumns {
public:
    __device__ OwnColumns(Index columns, bool aligned)
        : first_(Index{blockIdx.x} * blockDim.x * Size + threadIdx.x * (aligned ? Size : 1)),
          step_(aligned ? 1 : blockDim.x),
          count_(std::clamp<Index>(divide_up(columns - first_, step_), 0, Size)),
          wide_(aligned && count_ == Size) {}

    __device__ bool has(int k) const { return k < count_; }
    __device__ Index operator[](int k) const { return first_ + k * step_; }

    /// A column that it lacks reads as 0.
    template <Real T>
    __device__ Pack<T, Size> load(const T* row) const {
        if (wide_) return *reinterpret_cast<const Pack<T, Size>*>(row + first_);
        Pack<T, Size> pack;
#pragma unroll
        for (int k = 0; k < Size; ++k) pack.values[k] = has(k) ? row[(*this)[k]] : 0;
        return pack;
    }

    template <Real T>
    __device__ void store(T* row, const Pack<T, Size>& pack) const {
        if (wide_) {
            // Given a plain assignment, nvcc merges this branch with the other, and stores one value at a time.
#pragma unroll
            for (int k = 0; k < Size; k += kPackSize<T>) {
                uint4 bytes;
                memcpy(&bytes, pack.values + k, sizeof(bytes));
                __stwb(reinterpret_cast<uint4*>(row + first_ + k), bytes);
            }
            return;
        }
#pragma unroll
        for (int k = 0; k < Size; ++k) {
            if (has(k)) row[(*this)[k]] = pack.values[k];
        }
    }

private:
    Index first_;
    int step_;
    int count_;
    bool wide_;
};

/// Calls `use(row, pack)` with this thread's columns of each of its rows.
template <int Size, class Rows, class Use>
__device__ void for_each_own_row(const Rows& rows, const OwnColumns<Size>& columns, const Use& use) {
    const Index step = Index{gridDim.y} * blockDim.y;
    for (Index first = Index{blockIdx.y} * blockDim.y + threadIdx.y; first < rows.count;
         first += kRowsInFlight * step) {
        decltype(columns.load(rows[0])) packs[kRowsInFlight];
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i)
            packs[i] = columns.load(rows[std::min(first + i * step, rows.count - 1)]);
#pragma unroll
        for (int i = 0; i < kRowsInFlight; ++i) {
            if (first + i * step < rows.count) use(first + i * step, packs[i]);
        }
    }
}

/// Adds `value` up over the block's y, in a fixed order. Only threads with y = 0 get the total.
template <class Value>
__device__ Value sum_over_y(Value value) {
    __shared__ Value shared[kTileThreads];
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    for (unsigned active = blockDim.y; active > 1; active = (active + 1) / 2) {
        const unsigned half = (active + 1) / 2;
        if (threadIdx.y >= half && threadIdx.y < active) shared[thread] = value;
        __syncthreads();
        if (threadIdx.y + half < active) value += shared[thread + half * blockDim.x];
    }
    __syncthreads();
    return value;
}

}  // namespace lowdim::cuda
