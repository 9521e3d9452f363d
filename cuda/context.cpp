#include "cuda/context.hpp"

#include <algorithm>
#include <limits>

#include "core/wording.hpp"

namespace lowdim::cuda {
namespace {

/// The most blocks that a sweep holds at once: two for uploads, and the rest as scratch.
constexpr std::size_t kBlocksPerSweep = 12;

/// Memory that stays reserved between calls. It is enough for a sweep.
constexpr std::size_t kMostIdleBytes = std::size_t{1} << 30;

std::string in_units(std::size_t bytes) {
    return bytes < 1'000'000 ? fmt::format("{} bytes", bytes)
                             : fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

auto create_stream(unsigned flags) {
    return created<cudaStreamDestroy>("cudaStreamCreate", cudaStreamCreateWithFlags, flags);
}

std::size_t total_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    LOWDIM_CHECKED(cudaMemGetInfo, &free, &total);
    return total;
}

}  // namespace

std::shared_ptr<Context> Context::open(int index, const CudaOptions& options) try {
    const DeviceScope scope(index);
    const cudaError_t status = scope.status() == cudaSuccess ? cudaFree(nullptr) : scope.status();  // which starts it
    if (status != cudaSuccess) {
        cudaGetLastError();
        throw DeviceError(cudaGetErrorString(status));
    }
    const Card card(index);
    check_kernels_load(card);
    end_before_libraries();
    return {new Context(card, options), [](Context* context) {
                if (!runtime_is_alive()) return;
                const DeviceScope own(context->index());
                delete context;
            }};
} catch (const DeviceError& error) {
    fail<DeviceError>("cuda:{} cannot be used: {}", index, error.what());
}

Context::Context(const Card& card, const CudaOptions& options)
    : card_(card),
      strategies_(options.alternative),
      total_(total_bytes()),
      limit_(options.memory_limit.value_or(std::numeric_limits<std::size_t>::max())),
      block_bytes_(static_cast<Index>(std::min({total_ / 32, limit_ / 32, std::size_t{64} << 20}))),
      // A blocking stream, so that data made on the default stream is ready when it is read.
      own_stream_(options.stream ? nullptr : create_stream(cudaStreamDefault)),
      upload_stream_(create_stream(cudaStreamNonBlocking)),
      stream_(options.stream.value_or(own_stream_.get())),
      pool_(card.index, stream_, std::min(total_ / 4, kMostIdleBytes)) {}

Context::~Context() {
    if (has_flags()) pool_.give_back(flags_);
}

void Context::check_not_capturing() const {
    if (!is_capturing(stream_)) return;
    throw InvalidArgument(
        "the stream is being captured, but this call must first set itself up: make it once before the capture");
}

cublasHandle_t Context::cublas() {
    if (!cublas_) {
        check_not_capturing();
        cublas_ = created<cublasDestroy>("cublasCreate", cublasCreate);
        LOWDIM_CHECKED(cublasSetStream, cublas_.get(), stream_);
        end_before_libraries();
    }
    return cublas_.get();
}

cusolverDnHandle_t Context::cusolver() {
    if (!cusolver_) {
        cusolver_ = created<cusolverDnDestroy>("cusolverDnCreate", cusolverDnCreate);
        LOWDIM_CHECKED(cusolverDnSetStream, cusolver_.get(), stream_);
        end_before_libraries();
    }
    return cusolver_.get();
}

cusparseHandle_t Context::cusparse() {
    if (!cusparse_) {
        cusparse_ = created<cusparseDestroy>("cusparseCreate", cusparseCreate);
        LOWDIM_CHECKED(cusparseSetStream, cusparse_.get(), stream_);
        end_before_libraries();
    }
    return cusparse_.get();
}

Pool::Piece Context::obtain(std::size_t bytes, Owner owner) {
    Pool::Piece piece = pool_.take(bytes);
    if (piece.memory == nullptr && !is_capturing(stream_)) {
        reclaim(Until::needed);
        pool_.trim();
        piece = pool_.take(bytes);
        if (piece.memory == nullptr && owner == Owner::lowdim && card_.pages && bytes <= total_)
            piece = Pool::take_managed(bytes);
    }
    if (piece.memory != nullptr) return piece;
    fail<OutOfMemory>("out of device memory: {} are needed, and {} are free on cuda:{}", in_units(bytes),
                      in_units(free_bytes()), index());
}

std::shared_ptr<void> Context::allocate(std::size_t bytes, Owner owner) {
    if (bytes == 0) return nullptr;
    if (bytes > limit_ - held_) reclaim(Until::needed);
    if (bytes > limit_ - held_)
        fail<OutOfMemory>("out of device memory: {} are needed, and {} of the `memory_limit` of {} are in use",
                          in_units(bytes), in_units(held_), in_units(limit_));
    const Pool::Piece piece = obtain(bytes, owner);
    peak_ = std::max<std::size_t>(peak_, held_ += bytes);
    return {piece.memory, [context = shared_from_this(), piece](void*) {
                context->held_ -= piece.bytes;
                if (!runtime_is_alive()) return;
                const DeviceScope scope(context->index());
                context->pool_.give_back(piece);
            }};
}

Matrix<double> Context::zeros(Index side) {
    Matrix<double> square = matrix<double>(side, side);
    if (side > 0) LOWDIM_CHECKED(cudaMemsetAsync, square.data(), 0, side * side * sizeof(double), stream_);
    return square;
}

Flag* Context::flag(FlagUse use) {
    if (!has_flags()) {
        flags_ = obtain(2 * sizeof(Flag), Owner::lowdim);
        LOWDIM_CHECKED(cudaMemsetAsync, flags_.memory, 0, flags_.bytes, stream_);
    }
    return static_cast<Flag*>(flags_.memory) + use;
}

bool Context::take_flag(FlagUse use) {
    Flag value = 0;
    copy(MatrixView<Flag>{flag(use), 1, 1, 1, Memory::device}, MatrixView<Flag>{&value, 1, 1});
    if (value != 0) LOWDIM_CHECKED(cudaMemsetAsync, flag(use), 0, sizeof(Flag), stream_);
    return value != 0;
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
    reclaim(Until::needed);
    return fits();
}

void Context::lend(const std::shared_ptr<Slot>& slot, Until until) {
    std::erase_if(lent_, [](const auto& loan) { return loan.first.expired(); });
    lent_.emplace_back(slot, until);
}

void Context::reclaim(Until event) {
    std::erase_if(lent_, [&](const auto& loan) {
        const std::shared_ptr<Slot> slot = loan.first.lock();
        if (slot && loan.second <= event) slot->store(nullptr);
        return loan.second <= event;
    });
}

void Context::add(const std::shared_ptr<const Mirror>& mirror) {
    std::erase_if(mirrors_, [](const auto& each) { return each.expired(); });
    mirrors_.push_back(mirror);
}

std::shared_ptr<const Context::Mirror> Context::mirror_of(const Samples& samples) const {
    for (const auto& each : mirrors_) {
        std::shared_ptr<const Mirror> mirror = each.lock();
        if (mirror && first_row_in(mirror->on_host, samples)) return mirror;
    }
    return nullptr;
}

Samples Context::mirrored(const Samples& samples) const {
    const std::shared_ptr<const Mirror> mirror = samples.is_sparse() ? nullptr : mirror_of(samples);
    if (!mirror) return samples;
    const Samples rows =
        mirror->on_device.slice_rows(first_row_in(mirror->on_host, samples).value_or(0), samples.rows());
    return (samples.dtype() == Dtype::f64 ? rows.in_float64() : rows).held_by(mirror);
}

std::size_t Context::take_peak() {
    const std::size_t rise = peak_ - peak_base_;
    peak_ = peak_base_ = held_;
    return rise;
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
