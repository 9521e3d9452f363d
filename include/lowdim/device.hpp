#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct CUstream_st;  // a cudaStream_t points to this

#include "lowdim/samples.hpp"

namespace lowdim {

namespace backend {
class Backend;
}

struct CpuOptions {
    int threads = 0;  ///< 0: as many as OpenMP would use, within a container's CPU quota
};

struct CudaOptions {
    std::optional<CUstream_st*> stream{};       ///< the caller's stream, which must outlive the device and its matrices
    std::optional<std::size_t> memory_limit{};  ///< the most bytes of device memory to hold; larger data is streamed
    CpuOptions host{};                          ///< for what stays on the CPU, such as LLE's sparse factorisation

    /// For benchmarks: a strategy to take in place of the usual one. docs/benchmarks.md has this release's names.
    std::string alternative{};
};

struct DeviceInfo {
    std::string id;         ///< "cpu", "cuda:0", "cuda:0,1", ...
    std::string name;       ///< the processor's model
    std::string libraries;  ///< the BLAS and its kernels, or the CUDA version
    int cores = 0;          ///< threads in use, or multiprocessors
    std::size_t memory_bytes = 0;
    std::vector<std::string> warnings{};  ///< what slows this device down, and how to mend it
};

/// Where work runs. It owns the handles, streams and scratch memory, and copies share them. Threads may share a CPU
/// device, but use a CUDA device one at a time. Every call but `Model::transform_async` returns with its work finished.
class LOWDIM_API Device {
public:
    static Device cpu(const CpuOptions& options = {});

    /// Loads the CUDA module on first use. Throws `DeviceError` with the reason if there is no such GPU, or if it
    /// cannot run lowdim's kernels. No call touches another GPU, or leaves the thread's current one changed.
    static Device cuda(int index = 0, const CudaOptions& options = {});

    /// Several GPUs, by default all. Each takes a share of rows that are in host memory. Device memory is the first
    /// one's, and `memory_limit` is for each.
    static Device gpus(std::vector<int> indices = {}, const CudaOptions& options = {});

    /// The first GPU that works, else the CPU.
    static Device best();

    const DeviceInfo& info() const;

    /// Waits for what `Model::transform_async` has queued. Throws `DataError` if that, or a graph that holds it, has
    /// met a value that is not finite since the last wait.
    void wait() const;

    /// Uninitialised memory of this device: host memory for the CPU. The matrix may outlive the device.
    template <Real T>
    Matrix<T> allocate(Index rows, Index columns) const;

    /// Copies into a matrix of the same shape, and of their precision or a higher one. Each is in host memory or in
    /// this device's.
    void copy(const Samples& from, const AnyView& to) const;

    /// The same samples. For as long as the result or a copy of it lives, a GPU that has room keeps these host rows, so
    /// that a fit and its transform upload them once. They must not change meanwhile. Among several GPUs, a slice of
    /// them stays with the cards that keep it.
    [[nodiscard]] Samples hold(const Samples& samples) const;

    /// A copy in this device's memory.
    Matrix<float> upload(MatrixView<const float> from) const;
    Matrix<double> upload(MatrixView<const double> from) const;

    /// A copy in host memory.
    Matrix<float> download(MatrixView<const float> from) const;
    Matrix<double> download(MatrixView<const double> from) const;

private:
    friend struct detail::Access;
    explicit Device(std::shared_ptr<backend::Backend> backend) : state_(std::move(backend)) {}

    std::shared_ptr<backend::Backend> state_;
};

struct DeviceList {
    std::vector<DeviceInfo> devices;  ///< the CPU, then every GPU
    std::string cuda_problem;         ///< why no GPU is listed, or empty
};

LOWDIM_API DeviceList list_devices(const CpuOptions& options = {});

struct DeviceRequest {
    std::string name = "auto";     ///< or "cpu", "cuda", "cuda:N", "cuda:N,M,..." or "cuda:all"
    double operations = 0;         ///< the job's size, as `fit_operations` or `Model::operations` gives it
    std::optional<int> data_on{};  ///< the GPU that holds its data
    CpuOptions cpu{};
    int first_gpu = 0;  ///< that "auto" tries, before each of the others in turn

    /// In place of `Device::gpus`, for a caller that keeps its GPUs open.
    std::function<Device(const std::vector<int>& indices)> open_gpus{};
};

struct DeviceChoice {
    Device device;
    std::string reason{};  ///< why "auto" took the CPU, or passed a GPU over
};

/// The device of that name, or an error. "auto" is the GPU that holds the data. For host data it is the first GPU that
/// works and has memory free, if the job repays starting one, and else the CPU.
LOWDIM_API DeviceChoice choose_device(const DeviceRequest& request);

/// The bytes of host memory that this process can still take, under its own limits and its container's. Under a
/// limit on addresses, what these threads will map for the BLAS is taken off.
LOWDIM_API std::size_t free_host_memory(const CpuOptions& options = {});

}  // namespace lowdim
