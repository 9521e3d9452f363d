// The fast Walsh–Hadamard transform, a row at a time, in shared memory if the row fits there.
#include <bit>

#include "cuda/gpu.hpp"
#include "cuda/launch.cuh"
#include "cuda/projections/project.hpp"

namespace lowdim::cuda {
namespace {

template <Real T>
constexpr int kLineThreads = 2048 / sizeof(T);

/// A thread takes so many levels of butterflies at once, in its registers.
constexpr int kLevels = 5;
constexpr int kRadix = 1 << kLevels;

/// A spare value after every 32 keeps a warp's values in different banks, whichever levels it takes.
constexpr unsigned padded(unsigned place) { return place + place / kRadix; }

/// line = H · line. The last pass overlaps the one before, and leaves out the levels that are done.
template <Real T>
__device__ void transform_line(T* line, int levels) {
    for (int done = 0; done < levels; done += kLevels) {
        const int low = min(done, levels - kLevels);
        __syncthreads();
        for (unsigned group = threadIdx.x; group < 1U << (levels - kLevels); group += blockDim.x) {
            const unsigned first = (group >> low << (low + kLevels)) + (group & ((1U << low) - 1));
            T x[kRadix];
#pragma unroll
            for (int i = 0; i < kRadix; ++i) x[i] = line[padded(first + (i << low))];
#pragma unroll
            for (int level = 0; level < kLevels; ++level) {
                if (low + level < done) continue;
#pragma unroll
                for (int i = 0; i < kRadix; ++i) {
                    if ((i >> level & 1) != 0) continue;
                    const T difference = x[i] - x[i + (1 << level)];
                    x[i] += x[i + (1 << level)];
                    x[i + (1 << level)] = difference;
                }
            }
#pragma unroll
            for (int i = 0; i < kRadix; ++i) line[padded(first + (i << low))] = x[i];
        }
    }
    __syncthreads();
}

/// A block owns a line, which is a row of `lines` unless it `IsShared`, and takes rows in turn.
template <Real T, bool IsShared>
__global__ void __launch_bounds__(kLineThreads<T>)
    hadamard_rows(MatrixView<const T> in, const T* __restrict__ diagonals, const std::uint32_t* __restrict__ picks,
                  int levels, MatrixView<T> lines, MatrixView<T> out, Flag* not_finite) {
    extern __shared__ double shared_line[];
    T* line = IsShared ? reinterpret_cast<T*>(shared_line) : &lines(blockIdx.x, 0);
    const unsigned order = 1U << levels;
    for (Index row = blockIdx.x; row < in.rows; row += gridDim.x) {
        const T* __restrict__ values = &in(row, 0);
#pragma unroll 8
        for (unsigned j = threadIdx.x; j < order; j += blockDim.x)
            line[padded(j)] = j < in.columns ? __ldg(values + j) * diagonals[j] : 0;
        transform_line(line, levels);
#pragma unroll 8
        for (unsigned j = threadIdx.x; j < order; j += blockDim.x) line[padded(j)] *= diagonals[Index{order} + j];
        transform_line(line, levels);
#pragma unroll 4
        for (unsigned k = threadIdx.x; k < out.columns; k += blockDim.x) {
            const T score = line[padded(picks[k])];
            out(row, k) = score;
            if (!isfinite(score)) *not_finite = 1;  // every input reaches every score of its row
        }
        __syncthreads();
    }
}

template <Real T>
class HadamardMap final : public DeviceMap {
public:
    HadamardMap(const SharedContext& shared, const HadamardMatrix& matrix, const Scaling& scaling)
        : DeviceMap(shared),
          scaling_(*shared, scaling),
          diagonals_(shared->clone<T>(Weights{{matrix.diagonals.data(), 2, matrix.order()}}.as<T>())),
          picks_(*shared, matrix.picks) {
        LOWDIM_CHECKED(cudaFuncSetAttribute, (hadamard_rows<T, true>), cudaFuncAttributeMaxDynamicSharedMemorySize,
                       shared->card().shared_bytes);
    }

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        const auto order = static_cast<unsigned>(diagonals_.columns());
        const std::size_t bytes = padded(order) * sizeof(T);
        const bool is_shared = bytes <= context().card().shared_bytes;
        const Index most_lines =
            std::clamp<Index>(context().block_bytes() / bytes, 1, context().card().multiprocessors);
        Matrix<T> lines =
            context().template matrix<T>(is_shared ? 0 : std::min(task.in.rows(), most_lines), padded(order));
        const Index longest_launch = divide_up(4 * context().block_bytes(), order);
        project_blocks<T>(context(), task, scaling_, longest_launch, [&](MatrixView<const T> z, MatrixView<T> out) {
            const Shape shape(is_shared ? z.rows : lines.rows(),
                              std::clamp<int>(order / kRadix, +kWarp, +kLineThreads<T>), is_shared ? bytes : 0);
            launch(context(), "hadamard_rows", is_shared ? hadamard_rows<T, true> : hadamard_rows<T, false>, shape, z,
                   diagonals_.data(), picks_.data(), std::countr_zero(order), lines.view(), out, not_finite);
        });
    }

    Buffer<ColumnScale> scaling_;
    Matrix<T> diagonals_;
    Buffer<std::uint32_t> picks_;
};

}  // namespace

std::unique_ptr<RowMap> Gpu::hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) {
    const Call call(*context_);
    if (dtype == Dtype::f32) return std::make_unique<HadamardMap<float>>(context_, matrix, scaling);
    return std::make_unique<HadamardMap<double>>(context_, matrix, scaling);
}

}  // namespace lowdim::cuda
