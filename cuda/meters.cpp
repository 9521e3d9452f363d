#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "cuda/blas.hpp"
#include "cuda/groups.hpp"

namespace lowdim::cuda {
namespace {

class Meters final : public backend::Meters {
public:
    explicit Meters(SharedContext context) : context_(std::move(context)) {}

    Index ample_side() const override {
        return std::clamp<Index>(std::llround(std::sqrt(context_->block_bytes() / 4)), 1, 4096);
    }

    Exercise copy(Index bytes) override {
        const Call call(*context_);
        Buffer<std::byte> both(*context_, 2 * bytes);
        both.clear();
        return waited([=](Context& context) {
            const MatrixView<std::byte> rows = both.view(2, bytes, bytes);
            for (int i = 0; i < kCopies; ++i) context.copy(rows.slice_rows(0, 1), rows.slice_rows(1, 1));
        });
    }

    Exercise multiply(Index side, Dtype dtype) override {
        const Call call(*context_);
        return dtype == Dtype::f32 ? multiply_as<float>(side) : multiply_as<double>(side);
    }

    Exercise upload(Index bytes) override {
        const Call call(*context_);
        void* memory = nullptr;
        LOWDIM_CHECKED(cudaMallocHost, &memory, bytes);
        const std::shared_ptr<void> pinned(memory, cudaFreeHost);
        std::memset(memory, 1, bytes);
        return waited([=, to = Buffer<std::byte>(*context_, bytes)](Context& context) {
            context.copy(MatrixView<const std::byte>{static_cast<std::byte*>(pinned.get()), 1, bytes},
                         to.view(1, bytes, bytes));
        });
    }

    std::optional<std::size_t> take_peak_memory() override { return context_->take_peak(); }
    void open_range(const char* name) override { nvtxRangePushA(name); }
    void close_range() override { nvtxRangePop(); }

private:
    Exercise waited(std::function<void(Context&)> queue) const {
        return [queue = std::move(queue), context = context_] {
            const Call call(*context);
            queue(*context);
            context->wait();
        };
    }

    /// The values are random, since a GPU multiplies constants with less power, and so at a higher clock.
    template <Real T>
    Exercise multiply_as(Index side) {
        std::vector<T> values(side * side);
        std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): any values will do
        std::ranges::generate(values, [&] { return std::uniform_real_distribution<T>(-1, 1)(engine); });
        return waited(
            [side, factor = Buffer<T>(*context_, values), out = Buffer<T>(*context_, side * side)](Context& context) {
                const MatrixView<T> square = factor.view(side, side, side);
                blas::multiply<T>(context, square, false, square, true, out.view(side, side, side));
            });
    }

    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Meters> make_meters(const SharedContext& context) { return std::make_unique<Meters>(context); }

}  // namespace lowdim::cuda
