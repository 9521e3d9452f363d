#include "cuda/context.hpp"

#include <algorithm>
#include <limits>

#include "core/wording.hpp"

namespace lowdim::cuda {
namespace {

/// The most blocks that a sweep holds at once: two for uploads, and the rest as scratch.
constexpr std::size_t kBlocksPerSweep = 12;

std::string in_units(std::size_t bytes) {
    return bytes < 1'000'000 ? fmt::format("{} bytes", bytes)
                             : fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

auto create_stream(unsigned flags) {
    return created<cudaStreamDestroy>("cudaStreamCreate", cudaStreamCreateWithFlags, flags);
}

/// A pool of our own keeps freed memory for the next call, and leaves the settings of the caller's pool alone.
auto create_pool(int index) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index};
    return created<cudaMemPoolDestroy>("cudaMemPoolCreate", cudaMemPoolCreate, &properties);
}

}  // namespace

Context::Context(int index, const CudaOptions& options)
    : index_(index),
      strategies_(options.alternative),
      multiprocessors_(attribute(cudaDevAttrMultiProcessorCount)),
      // A blocking stream, so that data made on the default stream is ready when it is read.
      own_stream_(options.stream ? nullptr : create_stream(cudaStreamDefault)),
      upload_stream_(create_stream(cudaStreamNonBlocking)),
      stream_(options.stream.value_or(own_stream_.get())),
      pool_(create_pool(index)),
      limit_(options.memory_limit.value_or(std::numeric_limits<std::size_t>::max())) {
    std::uint64_t keep_all = std::numeric_limits<std::uint64_t>::max();
    LOWDIM_CHECKED(cudaMemPoolSetAttribute, pool_.get(), cudaMemPoolAttrReleaseThreshold, &keep_all);
    std::size_t free = 0;
    std::size_t total = 0;
    LOWDIM_CHECKED(cudaMemGetInfo, &free, &total);
    block_bytes_ = static_cast<Index>(std::min({total / 32, limit_ / 32, std::size_t{64} << 20}));
}

int Context::attribute(cudaDeviceAttr which) const {
    int value = 0;
    LOWDIM_CHECKED(cudaDeviceGetAttribute, &value, which, index_);
    return value;
}

cublasHandle_t Context::cublas() {
    if (!cublas_) {
        cublas_ = created<cublasDestroy>("cublasCreate", cublasCreate);
        LOWDIM_CHECKED(cublasSetStream, cublas_.get(), stream_);
    }
    return cublas_.get();
}

cusolverDnHandle_t Context::cusolver() {
    if (!cusolver_) {
        cusolver_ = created<cusolverDnDestroy>("cusolverDnCreate", cusolverDnCreate);
        LOWDIM_CHECKED(cusolverDnSetStream, cusolver_.get(), stream_);
    }
    return cusolver_.get();
}

std::shared_ptr<void> Context::allocate(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    if (bytes > limit_ - held_) reclaim();
    if (bytes > limit_ - held_)
        fail<OutOfMemory>("out of device memory: {} are needed, and {} of the `memory_limit` of {} are in use",
                          in_units(bytes), in_units(held_), in_units(limit_));
    void* memory = nullptr;
    cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream_);
    if (status == cudaErrorMemoryAllocation) {
        // Let the queued frees run and give the pool's idle pieces back, which may be enough.
        cudaGetLastError();
        reclaim();
        wait();
        LOWDIM_CHECKED(cudaMemPoolTrimTo, pool_.get(), 0);
        status = cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream_);
    }
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        fail<OutOfMemory>("out of device memory: {} are needed, and {} are free on cuda:{}", in_units(bytes),
                          in_units(free_bytes()), index_);
    }
    check(status, "cudaMallocFromPoolAsync");
    peak_ = std::max<std::size_t>(peak_, held_ += bytes);
    return {memory, [context = shared_from_this(), bytes](void* allocation) {
                const DeviceScope scope(context->index_);
                cudaFreeAsync(allocation, context->stream_);
                context->held_ -= bytes;
            }};
}

std::byte* Context::pinned(Traffic traffic, std::size_t bytes) {
    Pinned& kept = pinned_[traffic];
    if (bytes > kept.bytes) {
        kept = {};
        void* memory = nullptr;
        if (cudaMallocHost(&memory, bytes) == cudaSuccess) {
            kept = {Owned<void*, cudaFreeHost>(memory), bytes};
        } else {
            cudaGetLastError();
        }
    }
    return static_cast<std::byte*>(kept.memory.get());
}

bool Context::has_room_for(std::size_t bytes) {
    const auto fits = [&] { return bytes + kBlocksPerSweep * block_bytes_ <= free_bytes(); };
    if (fits()) return true;
    reclaim();
    return fits();
}

void Context::reclaim_later(const std::shared_ptr<Slot>& slot) {
    std::erase_if(lent_, [](const std::weak_ptr<Slot>& each) { return each.expired(); });
    lent_.push_back(slot);
}

void Context::reclaim() {
    for (const std::weak_ptr<Slot>& each : std::exchange(lent_, {})) {
        if (const std::shared_ptr<Slot> slot = each.lock()) slot->store(nullptr);
    }
}

std::size_t Context::take_peak() {
    const std::size_t rise = peak_ - peak_base_;
    peak_ = peak_base_ = held_;
    return rise;
}

std::size_t Context::free_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    LOWDIM_CHECKED(cudaMemGetInfo, &free, &total);
    LOWDIM_CHECKED(cudaMemPoolGetAttribute, pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved);
    LOWDIM_CHECKED(cudaMemPoolGetAttribute, pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used);
    return std::min<std::size_t>(free + (reserved - used), limit_ - held_);
}

void Context::copy(MatrixView<const std::byte> from, MatrixView<std::byte> to, cudaStream_t stream) {
    if (from.rows == 0 || from.columns == 0) return;
    if (from.rows == 1 || (from.stride == from.columns && to.stride == to.columns)) {
        LOWDIM_CHECKED(cudaMemcpyAsync, to.data, from.data, from.rows * from.columns, cudaMemcpyDefault, stream);
    } else if (std::max(from.stride, to.stride) <= std::numeric_limits<int>::max()) {  // the largest pitch
        LOWDIM_CHECKED(cudaMemcpy2DAsync, to.data, to.stride, from.data, from.stride, from.columns, from.rows,
                       cudaMemcpyDefault, stream);
    } else {
        for (Index row = 0; row < from.rows; ++row) copy(from.slice_rows(row, 1), to.slice_rows(row, 1), stream);
    }
}

}  // namespace lowdim::cuda
