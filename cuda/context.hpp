#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <type_traits>

#include "backend/backend.hpp"
#include "cuda/card.hpp"
#include "cuda/storage/pool.hpp"
#include "cuda/strategies.hpp"

namespace lowdim::cuda {

using namespace backend;

/// A word of device memory that kernels raise above 0 when they meet a value that is not finite.
using Flag = unsigned long long;

/// A matrix, or row-major samples, with extents and strides in bytes.
inline MatrixView<const std::byte> bytes_of(const Samples& rows) {
    const Index size = size_of(rows.element());
    return {static_cast<const std::byte*>(rows.data()), rows.rows(), rows.columns() * size, rows.strides().row * size,
            rows.memory()};
}
template <class T>
auto as_bytes(MatrixView<T> view) {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    constexpr Index kSize = sizeof(T);
    return MatrixView<Byte>{reinterpret_cast<Byte*>(view.data), view.rows, view.columns * kSize, view.stride * kSize,
                            view.memory};
}

/// One GPU's streams, handles and memory. Whatever it allocates keeps it alive.
class Context : public std::enable_shared_from_this<Context> {
public:
    /// Throws `DeviceError` with the reason if the GPU cannot be used.
    static std::shared_ptr<Context> open(int index, const CudaOptions& options);

    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    int index() const { return card_.index; }
    const Card& card() const { return card_; }
    const Strategies& strategies() const { return strategies_; }

    /// All work runs on `stream`, but for streamed uploads.
    cudaStream_t stream() const { return stream_; }
    cudaStream_t upload_stream() const { return upload_stream_.get(); }
    void wait() const { LOWDIM_CHECKED(cudaStreamSynchronize, stream_); }

    /// Made on first use.
    cublasHandle_t cublas();
    cusolverDnHandle_t cusolver();
    cusparseHandle_t cusparse();

    /// Throws `InvalidArgument` if the stream is being captured, since a graph cannot hold a first call's set-up.
    void check_not_capturing() const;

    /// Uninitialised, and ordered on `stream`. Where others have taken the memory that lowdim needs for itself, it is
    /// paged, which is slower, but changes no route and so no bit.
    std::shared_ptr<void> allocate(std::size_t bytes, Owner owner = Owner::lowdim);

    template <Real T>
    Matrix<T> matrix(Index rows, Index columns) {
        return {allocate(detail::matrix_bytes(rows, columns, sizeof(T))), rows, columns, Memory::device};
    }

    Matrix<double> zeros(Index side);

    /// A copy in device memory, of a matrix that is anywhere.
    template <Real T>
    Matrix<T> clone(MatrixView<const T> from) {
        Matrix<T> to = matrix<T>(from.rows, from.columns);
        copy(from, to.view());
        return to;
    }

    enum Traffic { kUploads, kDownloads };

    /// Page-locked host memory, kept from call to call. Null if the system will not lock that much.
    std::byte* pinned(Traffic traffic, std::size_t bytes);

    /// The size of a block of rows. A sweep's scratch is a few of these. It does not follow the memory that is free at
    /// the moment, because rounding follows it.
    Index block_bytes() const { return block_bytes_; }

    /// As in `Storage`.
    bool has_room_for(std::size_t bytes);
    bool could_hold(std::size_t bytes) const { return bytes <= std::min(total_ / 8 * 7, limit_ / 2); }

    /// Models keep their prepared copies in these slots. `reclaim` empties those that are lent until this event.
    void lend(const std::shared_ptr<Slot>& slot, Until until);
    void reclaim(Until event);

    /// Rows on the host, and their copy here.
    struct Mirror {
        Samples on_host;
        Samples on_device;
        std::shared_ptr<const void> sparse{};  ///< in its place, for sparse rows
    };
    void add(const std::shared_ptr<const Mirror>& mirror);

    /// The mirror that has these rows, if any.
    std::shared_ptr<const Mirror> mirror_of(const Samples& samples) const;

    /// The same dense rows in the device's memory if a mirror has them, which they then keep alive, and else as they
    /// are.
    Samples mirrored(const Samples& samples) const;

    /// The flags of transforms, which are allocated on first use. Each is 0 between the calls that read it.
    enum FlagUse { kWaited, kQueued };
    Flag* flag(FlagUse use);
    bool has_flags() const { return flags_.memory != nullptr; }

    /// Waits, and lowers the flag. Returns whether it was raised.
    bool take_flag(FlagUse use);

    /// The peak of allocated bytes since the last call, for `take_peak_memory`.
    std::size_t take_peak();

    /// Queues a copy between any two kinds of memory. Extents and strides are in bytes.
    static void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to, cudaStream_t stream);

    /// A copy to the host has arrived after the next wait. To pageable memory it blocks, so queue it after the work.
    template <class From, class To>
    void queue_copy(MatrixView<From> from, MatrixView<To> to) const {
        copy(as_bytes<const To>(from), as_bytes(to), stream_);
    }

    /// A copy to the host has arrived when this returns.
    template <class From, class To>
    void copy(MatrixView<From> from, MatrixView<To> to) const {
        queue_copy(from, to);
        if (to.memory == Memory::host) wait();
    }

private:
    struct Pinned {
        Owned<void*, cudaFreeHost> memory;
        std::size_t bytes = 0;
    };

    Context(const Card& card, const CudaOptions& options);
    ~Context();

    std::size_t free_bytes() const { return std::min(pool_.free_bytes(), limit_ - held_); }
    Pool::Piece obtain(std::size_t bytes, Owner owner);

    Card card_;
    Strategies strategies_;
    std::size_t total_;
    std::size_t limit_;
    Index block_bytes_;
    Owned<cudaStream_t, cudaStreamDestroy> own_stream_;
    Owned<cudaStream_t, cudaStreamDestroy> upload_stream_;
    cudaStream_t stream_ = nullptr;
    Pool pool_;
    Pool::Piece flags_;
    Owned<cublasHandle_t, cublasDestroy> cublas_;
    Owned<cusolverDnHandle_t, cusolverDnDestroy> cusolver_;
    Owned<cusparseHandle_t, cusparseDestroy> cusparse_;
    std::array<Pinned, 2> pinned_{};  ///< by `Traffic`
    std::vector<std::pair<std::weak_ptr<Slot>, Until>> lent_;
    std::vector<std::weak_ptr<const Mirror>> mirrors_;
    std::atomic<std::size_t> held_ = 0;
    std::size_t peak_ = 0;
    std::size_t peak_base_ = 0;
};

using SharedContext = std::shared_ptr<Context>;

/// Spans one call into the back end. If the call fails, it waits for what was queued, which may use the caller's
/// memory.
class Call {
public:
    explicit Call(const Context& context) : scope_(context.index()), stream_(context.stream()) {
        check(scope_.status(), "cudaSetDevice");
    }
    ~Call() {
        if (std::uncaught_exceptions() > exceptions_ && !is_capturing(stream_)) cudaStreamSynchronize(stream_);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

private:
    DeviceScope scope_;
    cudaStream_t stream_;
    int exceptions_ = std::uncaught_exceptions();
};

/// An array in device memory.
template <class T>
class Buffer {
public:
    Buffer(Context& context, Index size)
        : context_(&context), storage_(context.allocate(size * sizeof(T))), size_(size) {}
    Buffer(Context& context, std::span<const T> values) : Buffer(context, std::ssize(values)) { upload(values); }

    T* data() const { return static_cast<T*>(storage_.get()); }
    Index size() const { return size_; }

    void upload(std::span<const T> from, Index at = 0) {
        context_->copy(MatrixView<const T>{from.data(), 1, std::ssize(from)}, part(at, std::ssize(from)));
    }
    void queue_download(std::span<T> to, Index at = 0) const {
        context_->queue_copy(part(at, std::ssize(to)), MatrixView<T>{to.data(), 1, std::ssize(to)});
    }
    void download(std::span<T> to, Index at = 0) const {
        queue_download(to, at);
        context_->wait();
    }
    T front() const {
        T value{};
        download({&value, 1});
        return value;
    }
    void clear() { LOWDIM_CHECKED(cudaMemsetAsync, data(), 0, size_ * sizeof(T), context_->stream()); }

    /// The first rows × stride elements, as a matrix.
    MatrixView<T> view(Index rows, Index columns, Index stride) const {
        return {data(), rows, columns, stride, Memory::device};
    }

private:
    MatrixView<T> part(Index at, Index count) const { return view(1, size_, size_).slice_columns(at, count); }

    Context* context_;
    std::shared_ptr<void> storage_;
    Index size_;
};

}  // namespace lowdim::cuda
