#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "cuda/algebra/blas.hpp"
#include "cuda/gpu.hpp"

namespace lowdim::cuda {

namespace {

Meters::Exercise waited(const SharedContext& context, std::function<void(Context&)> queue) {
    return [queue = std::move(queue), context] {
        const Call call(*context);
        queue(*context);
        context->wait();
    };
}

}  // namespace

Index Gpu::ample_side() const {
    return std::clamp<Index>(std::llround(std::sqrt(context_->block_bytes() / 4)), 1, 4096);
}

Gpu::Exercise Gpu::bare_copy(Index bytes) {
    const Call call(*context_);
    Buffer<std::byte> both(*context_, 2 * bytes);
    both.clear();
    return waited(context_, [=](Context& context) {
        const MatrixView<std::byte> rows = both.view(2, bytes, bytes);
        for (int i = 0; i < kCopies; ++i) context.copy(rows.slice_rows(0, 1), rows.slice_rows(1, 1));
    });
}

// The values are random, since a GPU multiplies constants with less power, and so at a higher clock.
Gpu::Exercise Gpu::bare_gemm(Index side, Dtype dtype) {
    const Call call(*context_);
    return with_dtype(dtype, [&]<Real T>(T) {
        std::vector<T> values(side * side);
        std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): any values will do
        std::ranges::generate(values, [&] { return std::uniform_real_distribution<T>(-1, 1)(engine); });
        return waited(context_, [side, factor = Buffer<T>(*context_, values),
                                 out = Buffer<T>(*context_, side * side)](Context& context) {
            const MatrixView<T> square = factor.view(side, side, side);
            blas::multiply<T>(context, square, false, square, true, out.view(side, side, side));
        });
    });
}

Gpu::Exercise Gpu::bare_upload(Index bytes) {
    const Call call(*context_);
    const std::shared_ptr<void> pinned = created<cudaFreeHost>("cudaHostAlloc", cudaHostAlloc, bytes, 0);
    std::memset(pinned.get(), 1, bytes);
    return waited(context_, [=, to = Buffer<std::byte>(*context_, bytes)](Context& context) {
        context.copy(MatrixView<const std::byte>{static_cast<std::byte*>(pinned.get()), 1, bytes},
                     to.view(1, bytes, bytes));
    });
}

void Gpu::open_range(const char* name) { nvtxRangePushA(name); }
void Gpu::close_range() { nvtxRangePop(); }

}  // namespace lowdim::cuda
