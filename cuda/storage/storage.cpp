#include "core/wording.hpp"
#include "cuda/gpu.hpp"
#include "cuda/sparse/sweeps.hpp"
#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {
namespace {

/// A copy in the device's memory, in the stored type.
std::optional<Samples> upload_if_room(Context& context, const Samples& samples) {
    const Element element = samples.element();
    const Index pitch = device_pitch(samples.columns(), element);
    const std::size_t bytes = detail::matrix_bytes(samples.rows(), pitch, 1);

    // The scaled copy that a method then makes is read far more often, and must fit too.
    if (!context.has_room_for(2 * bytes)) return std::nullopt;
    const std::shared_ptr<void> storage = context.allocate(bytes);
    const MatrixView<std::byte> held{static_cast<std::byte*>(storage.get()), samples.rows(),
                                     samples.columns() * size_of(element), pitch, Memory::device};
    for_each_stored_block(context, samples, std::clamp<Index>(context.block_bytes() / pitch, 1, held.rows),
                          [&](const Samples& block, Index first) {
                              context.copy(bytes_of(block), held.slice_rows(first, block.rows()));
                          });
    return Samples(held.data, element, held.rows, samples.columns(), pitch / size_of(element), Memory::device)
        .held_by(storage);
}

}  // namespace

std::shared_ptr<void> Gpu::allocate(std::size_t bytes, Owner owner) {
    const Call call(*context_);
    return context_->allocate(bytes, owner);
}

bool Gpu::has_room_for(std::size_t bytes) const {
    const Call call(*context_);
    return context_->has_room_for(bytes);
}

void Gpu::wait() {
    const Call call(*context_);
    context_->wait();
}

void Gpu::check(const void* data, Memory claimed) {
    const Call call(*context_);
    cudaPointerAttributes attributes{};
    LOWDIM_CHECKED(cudaPointerGetAttributes, &attributes, data);
    const bool on_device = attributes.type == cudaMemoryTypeDevice;
    if (claimed == Memory::host && on_device)
        throw InvalidArgument("a view of device memory is marked as host memory: set its `memory` to Memory::device");
    if (claimed == Memory::device && attributes.type == cudaMemoryTypeUnregistered)
        throw InvalidArgument("a view of host memory is marked as device memory");
    if (on_device && attributes.device != context_->index())
        fail<InvalidArgument>("a matrix is on cuda:{}, but the device is cuda:{}", attributes.device,
                              context_->index());
}

void Gpu::copy(const Samples& from, const AnyView& to) {
    const Call call(*context_);
    std::visit([&](auto view) { copy_samples(*context_, from, view); }, to);
}

Samples Gpu::hold(const Samples& samples) {
    const Call call(*context_);
    if (samples.is_sparse())
        return samples.held_by(
            std::make_shared<std::pair<Samples, std::shared_ptr<const void>>>(samples, mirror(samples)));
    if (Samples rows = context_->mirrored(samples); rows.memory() == Memory::device) return rows;
    const std::optional<Samples> copy = upload_if_room(*context_, samples);
    return !copy ? samples : samples.dtype() == Dtype::f64 ? copy->in_float64() : *copy;
}

std::shared_ptr<const void> Gpu::mirror(const Samples& samples) {
    const Call call(*context_);
    if (samples.is_sparse()) return sparse::mirror(*context_, samples);
    if (const Samples rows = context_->mirrored(samples); rows.memory() == Memory::device)
        return std::make_shared<Samples>(rows);
    const std::optional<Samples> copy = upload_if_room(*context_, samples);
    if (!copy) return nullptr;
    const auto mirror = std::make_shared<const Context::Mirror>(Context::Mirror{samples, *copy});
    context_->add(mirror);
    return mirror;
}

}  // namespace lowdim::cuda
