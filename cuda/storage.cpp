#include <fmt/format.h>

#include "cuda/blocks.hpp"
#include "cuda/groups.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cuda {
namespace {

template <Real T>
backend::HeldSamples hold_rows(Context& context, const backend::Rows<T>& rows, const Samples& samples) {
    const Index stride = device_stride<T>(rows.view.columns);
    const std::size_t bytes = detail::matrix_bytes(rows.view.rows, stride, sizeof(T));
    // The scaled copy that a method then makes is read far more often, and must fit too.
    if (rows.view.memory == Memory::device || !context.has_room_for(2 * bytes)) return {samples};

    std::shared_ptr<void> storage = context.allocate(bytes);
    const MatrixView<T> held{static_cast<T*>(storage.get()), rows.view.rows, rows.view.columns, stride, Memory::device};
    for_each_block(
        context, rows, block_rows<T>(context, held.rows, held.columns),
        [&](MatrixView<const T> block, Index first) { context.copy(block, held.slice_rows(first, block.rows)); });
    context.wait();
    return {held, std::move(storage)};
}

class Storage final : public backend::Storage {
public:
    explicit Storage(SharedContext context) : context_(std::move(context)) {}

    Memory native() const override { return Memory::device; }

    std::shared_ptr<void> allocate(std::size_t bytes) override {
        const Call call(*context_);
        std::shared_ptr<void> memory = context_->allocate(bytes);
        context_->wait();  // so that the caller may use it on any stream
        return memory;
    }

    void check(const void* data, Memory claimed) override {
        const Call call(*context_);
        cudaPointerAttributes attributes{};
        LOWDIM_CHECKED(cudaPointerGetAttributes, &attributes, data);
        const bool on_device = attributes.type == cudaMemoryTypeDevice;
        if (claimed == Memory::host && on_device) {
            throw InvalidArgument(
                "a view of device memory is marked as host memory: set its `memory` to Memory::device");
        }
        if (claimed == Memory::device && attributes.type == cudaMemoryTypeUnregistered) {
            throw InvalidArgument("a view of host memory is marked as device memory");
        }
        if (on_device && attributes.device != context_->index()) {
            throw InvalidArgument(
                fmt::format("a matrix is on cuda:{}, but the device is cuda:{}", attributes.device, context_->index()));
        }
    }

    void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) override {
        const Call call(*context_);
        Context::copy(from, to, context_->stream());
        context_->wait();
    }

    backend::HeldSamples hold(const Samples& samples) override {
        const Call call(*context_);
        return samples.visit([&](const auto& rows) { return hold_rows(*context_, rows, samples); });
    }

    Matrix<double> hold(Matrix<double> matrix) override {
        const Call call(*context_);
        // Its factorisation needs several times its size.
        if (!context_->has_room_for(6 * detail::matrix_bytes(matrix.rows(), matrix.columns(), sizeof(double))))
            return matrix;
        Matrix<double> held = context_->clone<double>(matrix);
        context_->wait();
        return held;
    }

    Matrix<double> scratch(Index rows, Index columns) override {
        const Call call(*context_);
        const bool fits = context_->has_room_for(2 * detail::matrix_bytes(rows, columns, sizeof(double)));
        return fits ? context_->matrix<double>(rows, columns) : Matrix<double>(rows, columns);
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Storage> make_storage(const SharedContext& context) {
    return std::make_unique<Storage>(context);
}

}  // namespace lowdim::cuda
