#include "cuda/launch.cuh"
#include "cuda/maps/few_rows.hpp"

namespace lowdim::cuda {
namespace {

constexpr int kWarpsPerBlock = kItemThreads / kWarp;

/// Samples of any type and strides.
struct StoredRows {
    const void* data;
    Element element;
    Strides strides;

    __device__ double operator()(Index row, Index column) const {
        const Index at = row * strides.row + column * strides.column;
        switch (element) {
            case Element::u8: return static_cast<const std::uint8_t*>(data)[at];
            case Element::i8: return static_cast<const std::int8_t*>(data)[at];
            case Element::f16: return static_cast<const Half*>(data)[at];
            case Element::f32: return static_cast<const float*>(data)[at];
            default: return static_cast<const double*>(data)[at];
        }
    }
};

template <Direction Way, Real T>
__device__ T scaled_by(const ColumnScale* scaling, Index column, double value) {
    const ColumnScale own = scaling != nullptr ? scaling[column] : ColumnScale();
    return static_cast<T>(scaled<Way>(value, own.prescale, own.origin, own.offset, own.gain));
}

/// A block owns a row, which it scales a stretch at a time, and a few of its scores. A warp owns one of those.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) encode(FusedMap<T> map, StoredRows in, MatrixView<T> out, Flag* flag) {
    constexpr int kStretch = 4 * kItemThreads;
    __shared__ T z[kStretch];
    const Index row = blockIdx.y;
    const Index score = Index{blockIdx.x} * kWarpsPerBlock + threadIdx.x / kWarp;
    const T* weights = &map.weights(std::min(score, out.columns - 1), 0);
    T sum = 0;
    for (Index first = 0; first < map.weights.columns; first += kStretch) {
        const int count = static_cast<int>(std::min<Index>(map.weights.columns - first, +kStretch));
#pragma unroll 4
        for (int j = threadIdx.x; j < count; j += kItemThreads)
            z[j] = scaled_by<Direction::forward, T>(map.scaling, first + j, in(row, first + j));
        __syncthreads();
#pragma unroll 8
        for (int j = lane_index(); j < count; j += kWarp) sum += z[j] * weights[first + j];
        __syncthreads();
    }
    sum = sum_over_lanes(sum) * map.factor;
    if (lane_index() > 0 || score >= out.columns) return;
    out(row, score) = sum;
    if (!isfinite(sum)) *flag = 1;  // every input reaches every score of its row
}

/// A thread owns a result, of a map that goes backward or only scales.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) decode(FusedMap<T> map, StoredRows in, MatrixView<T> out, Flag* flag) {
    const Index row = blockIdx.y;
    const Index column = thread_index();
    if (column >= out.columns) return;
    T value = map.weights.rows > 0 ? 0 : static_cast<T>(in(row, column));
    for (Index k = 0; k < map.weights.rows; ++k) value += static_cast<T>(in(row, k)) * map.weights(k, column);
    value = map.direction == Direction::forward ? scaled_by<Direction::forward, T>(map.scaling, column, value)
                                                : scaled_by<Direction::backward, T>(map.scaling, column, value);
    out(row, column) = value;
    if (!isfinite(value)) *flag = 1;
}

}  // namespace

template <Real T>
bool FusedMap<T>::run(Context& context, const MapTask& task, Flag* not_finite) const {
    constexpr Index kFewRows = 64;
    constexpr Index kFewTerms = Index{1} << 26;
    const auto out = std::get<MatrixView<T>>(task.out);
    const bool is_few = out.rows <= kFewRows && out.rows * weights.rows * weights.columns <= kFewTerms;
    if (!is_few || task.in.memory() == Memory::host || out.memory == Memory::host || !context.strategies().fused_maps())
        return false;
    const bool encodes = direction == Direction::forward && weights.rows > 0;
    const dim3 blocks(divide_up(out.columns, encodes ? kWarpsPerBlock : kItemThreads), out.rows);
    launch(context, "map_few_rows", encodes ? encode<T> : decode<T>, {blocks, kItemThreads}, *this,
           {task.in.data(), task.in.element(), task.in.strides()}, out, not_finite);
    return true;
}

template struct FusedMap<float>;
template struct FusedMap<double>;

}  // namespace lowdim::cuda
