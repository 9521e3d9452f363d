#include "cuda/storage/pool.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace lowdim::cuda {
namespace {

Pool::Piece unless_refused(cudaError_t status, const char* call, const Pool::Piece& piece) {
    if (status != cudaErrorMemoryAllocation) check(status, call);
    if (status == cudaSuccess) return piece;
    cudaGetLastError();
    return {};
}

}  // namespace

// A pool of our own leaves the settings of the caller's alone. Its release threshold would count what is in use too,
// and so empty it at every wait while large data is held.
Pool::Pool(int index, cudaStream_t stream, std::size_t most_idle_bytes)
    : stream_(stream), most_idle_bytes_(most_idle_bytes) {
    int has_pools = 0;
    LOWDIM_CHECKED(cudaDeviceGetAttribute, &has_pools, cudaDevAttrMemoryPoolsSupported, index);
    if (has_pools == 0) return;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index};
    pool_ = created<cudaMemPoolDestroy>("cudaMemPoolCreate", cudaMemPoolCreate, &properties);
    std::uint64_t keep_all = std::numeric_limits<std::uint64_t>::max();
    LOWDIM_CHECKED(cudaMemPoolSetAttribute, pool_.get(), cudaMemPoolAttrReleaseThreshold, &keep_all);
}

Pool::Piece Pool::take(std::size_t bytes) {
    Piece piece{nullptr, bytes, pool_ != nullptr};
    const cudaError_t status = piece.is_pooled ? cudaMallocFromPoolAsync(&piece.memory, bytes, pool_.get(), stream_)
                                               : cudaMalloc(&piece.memory, bytes);
    if (piece.is_pooled && status == cudaSuccess) reserved_ = std::max<std::size_t>(reserved_, used_ += bytes);
    return unless_refused(status, "cudaMalloc", piece);
}

Pool::Piece Pool::take_managed(std::size_t bytes) {
    Piece piece{nullptr, bytes};
    const cudaError_t status = cudaMallocManaged(&piece.memory, bytes);
    return unless_refused(status, "cudaMallocManaged", piece);
}

void Pool::give_back(const Piece& piece) noexcept {
    if (!piece.is_pooled) return static_cast<void>(cudaFree(piece.memory));
    cudaFreeAsync(piece.memory, stream_);
    const std::size_t used = used_ -= piece.bytes;
    if (reserved_ > used + most_idle_bytes_ && !is_capturing(stream_)) trim(most_idle_bytes_ / 2);
}

void Pool::trim(std::size_t idle_bytes) noexcept {
    if (!pool_) return;
    cudaStreamSynchronize(stream_);
    cudaMemPoolTrimTo(pool_.get(), reserved_ = used_ + idle_bytes);
}

std::size_t Pool::free_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    LOWDIM_CHECKED(cudaMemGetInfo, &free, &total);
    if (!pool_) return free;
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    LOWDIM_CHECKED(cudaMemPoolGetAttribute, pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved);
    LOWDIM_CHECKED(cudaMemPoolGetAttribute, pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used);
    return free + (reserved - used);
}

bool is_capturing(cudaStream_t stream) noexcept {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &status) != cudaSuccess) cudaGetLastError();  // the next call reports it
    return status != cudaStreamCaptureStatusNone;
}

}  // namespace lowdim::cuda
