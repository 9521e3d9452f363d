#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <type_traits>

#include "backend/backend.hpp"
#include "cuda/errors.hpp"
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

template <auto Destroy>
struct Destroyer {
    void operator()(auto* handle) const { Destroy(handle); }
};

/// Owns a CUDA handle.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// The handle that `create(&handle, arguments...)` makes.
template <auto Destroy, class Status, class Handle, class... Parameters>
Owned<Handle, Destroy> created(const char* name, Status (*create)(Handle*, Parameters...),
                               std::type_identity_t<Parameters>... arguments) {
    Handle handle = nullptr;
    check(create(&handle, arguments...), name);
    return Owned<Handle, Destroy>(handle);
}

/// Makes a GPU the thread's current one, and puts the caller's back afterwards.
class DeviceScope {
public:
    explicit DeviceScope(int index) noexcept {
        cudaGetDevice(&before_);
        cudaSetDevice(index);
    }
    ~DeviceScope() { cudaSetDevice(before_); }
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    int before_ = 0;
};

/// One GPU's streams, handles and memory. Whatever it allocates keeps it alive.
class Context : public std::enable_shared_from_this<Context> {
public:
    /// The GPU must be the current one.
    Context(int index, const CudaOptions& options);

    int index() const { return index_; }
    int attribute(cudaDeviceAttr which) const;
    int multiprocessors() const { return multiprocessors_; }

    const Strategies& strategies() const { return strategies_; }

    /// All work runs on `stream`, but for streamed uploads.
    cudaStream_t stream() const { return stream_; }
    cudaStream_t upload_stream() const { return upload_stream_.get(); }
    void wait() const { LOWDIM_CHECKED(cudaStreamSynchronize, stream_); }

    /// Made on first use.
    cublasHandle_t cublas();
    cusolverDnHandle_t cusolver();

    /// Uninitialised, and ordered on `stream`.
    std::shared_ptr<void> allocate(std::size_t bytes);

    template <Real T>
    Matrix<T> matrix(Index rows, Index columns) {
        return {allocate(detail::matrix_bytes(rows, columns, sizeof(T))), rows, columns, Memory::device};
    }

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

    /// Whether this much can be held, and a sweep still run.
    bool has_room_for(std::size_t bytes);

    /// Models keep their prepared copies in these slots, which `reclaim` empties.
    void reclaim_later(const std::shared_ptr<Slot>& slot);
    void reclaim();

    /// The peak of allocated bytes since the last call, for `take_peak_memory`.
    std::size_t take_peak();

    /// Queues a copy between any two kinds of memory. Extents and strides are in bytes.
    static void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to, cudaStream_t stream);

    /// A copy to the host has arrived when this returns.
    template <class From, class To>
    void copy(MatrixView<From> from, MatrixView<To> to) const {
        copy(as_bytes<const To>(from), as_bytes(to), stream_);
        if (to.memory == Memory::host) wait();
    }

private:
    struct Pinned {
        Owned<void*, cudaFreeHost> memory;
        std::size_t bytes = 0;
    };

    std::size_t free_bytes() const;

    int index_;
    Strategies strategies_;
    int multiprocessors_;
    Owned<cudaStream_t, cudaStreamDestroy> own_stream_;
    Owned<cudaStream_t, cudaStreamDestroy> upload_stream_;
    cudaStream_t stream_ = nullptr;
    Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
    Owned<cublasHandle_t, cublasDestroy> cublas_;
    Owned<cusolverDnHandle_t, cusolverDnDestroy> cusolver_;
    std::array<Pinned, 2> pinned_{};  ///< by `Traffic`
    std::vector<std::weak_ptr<Slot>> lent_;
    std::size_t limit_;
    std::atomic<std::size_t> held_ = 0;
    std::size_t peak_ = 0;
    std::size_t peak_base_ = 0;
    Index block_bytes_ = 0;
};

using SharedContext = std::shared_ptr<Context>;

/// Spans one call into the back end. If the call fails, it waits for what was queued, which may use the caller's
/// memory.
class Call {
public:
    explicit Call(const Context& context) : scope_(context.index()), stream_(context.stream()) {}
    ~Call() {
        if (std::uncaught_exceptions() > exceptions_) cudaStreamSynchronize(stream_);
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
    void download(std::span<T> to, Index at = 0) const {
        context_->copy(part(at, std::ssize(to)), MatrixView<T>{to.data(), 1, std::ssize(to)});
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
