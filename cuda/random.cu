#include <curand_kernel.h>

#include "backend/normal.hpp"
#include "cuda/groups.hpp"

namespace lowdim::cuda {
namespace {

constexpr int kThreads = 128;

/// A thread owns four neighbouring entries of a row: one output of Philox.
__global__ void __launch_bounds__(kThreads)
    draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) {
    const Index fours = backend::divide_up(out.columns, 4);
    const Index thread = Index{blockIdx.x} * kThreads + threadIdx.x;
    const Index row = thread / fours;
    const Index column = thread % fours * 4;
    if (row >= out.rows) return;

    curandStatePhilox4_32_10_t state;
    curand_init(seed, first_stream + row, column, &state);
    const uint4 words = curand4(&state);
    const std::array<double, 4> normals = backend::normals_from({words.x, words.y, words.z, words.w});
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        if (column + k < out.columns) out(row, column + k) = normals[k];
    }
}

class Random final : public backend::Random {
public:
    explicit Random(SharedContext context) : context_(std::move(context)) {}

    Matrix<double> normals(std::uint64_t seed, std::uint64_t first_stream, Index rows, Index columns) override {
        const Call call(*context_);
        Matrix<double> drawn = context_->matrix<double>(rows, columns);
        const Index blocks = backend::divide_up(rows * backend::divide_up(columns, 4), kThreads);
        draw_normals<<<blocks, kThreads, 0, context_->stream()>>>(seed, first_stream, drawn.view());
        check_launch("draw_normals");
        Matrix<double> result(rows, columns);
        context_->copy(drawn.view(), result.view());
        return result;
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Random> make_random(const SharedContext& context) { return std::make_unique<Random>(context); }

}  // namespace lowdim::cuda
