#include <curand_kernel.h>

#include "backend/formulas/normal.hpp"
#include "cuda/gpu.hpp"
#include "cuda/launch.cuh"

namespace lowdim::cuda {
namespace {

/// A thread owns four neighbouring entries of a row: one output of Philox.
__global__ void __launch_bounds__(kItemThreads)
    fill_with_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) {
    const Index fours = divide_up(out.columns, 4);
    const Index row = thread_index() / fours;
    const Index column = thread_index() % fours * 4;
    if (row >= out.rows) return;

    curandStatePhilox4_32_10_t state;
    curand_init(seed, first_stream + row, column, &state);
    const uint4 words = curand4(&state);
    const std::array<double, 4> normals = normals_from({words.x, words.y, words.z, words.w});
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        if (column + k < out.columns) out(row, column + k) = normals[k];
    }
}

}  // namespace

void Gpu::draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) {
    const Call call(*context_);
    Matrix<double> staged = context_->matrix<double>(out.memory == Memory::host ? out.rows : 0, out.columns);
    launch(*context_, "fill_with_normals", fill_with_normals, out.rows * divide_up(out.columns, 4), seed, first_stream,
           staged.rows() > 0 ? staged.view() : out);
    if (staged.rows() > 0) context_->copy(staged.view(), out);
}

}  // namespace lowdim::cuda
