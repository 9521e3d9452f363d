#include "lowdim/device.hpp"

#include "backend/cuda_module.hpp"
#include "backend/host_matrix.hpp"
#include "backend/shared_algebra.hpp"
#include "lowdim/version.hpp"
#include "methods/checks.hpp"

namespace lowdim {
namespace {

template <Real T>
void copy_matrix(backend::Backend& backend, MatrixView<const T> from, MatrixView<T> to) {
    methods::check_view(backend, from, "the source");
    methods::check_view(backend, to, "the destination");
    if (from.rows != to.rows || from.columns != to.columns) {
        throw InvalidArgument(fmt::format("the source is {} × {}, but the destination is {} × {}", from.rows,
                                          from.columns, to.rows, to.columns));
    }
    if (from.rows > 0 && from.columns > 0) backend.storage->copy(backend::as_bytes(from), backend::as_bytes(to));
}

template <Real T>
Matrix<T> copy_to(Memory memory, const Device& device, MatrixView<const T> from) {
    Matrix<T> to =
        memory == Memory::host ? Matrix<T>(from.rows, from.columns) : device.allocate<T>(from.rows, from.columns);
    device.copy(from, to);
    return to;
}

}  // namespace

std::string_view version() { return LOWDIM_VERSION; }

Device Device::cpu(const CpuOptions& options) {
    constexpr int kMostThreads = 1024;
    methods::require(options.threads >= 0 && options.threads <= kMostThreads, "threads", options.threads,
                     fmt::format("from 1 to {}, or 0 for all cores", kMostThreads));
    return Device(backend::open_cpu(options));
}

Device Device::cuda(int index, const CudaOptions& options) {
    methods::require(index >= 0, "index", index, "at least 0");
    const Device host = cpu(options.host);
    Device gpu(backend::load_cuda_module().open(index, options));
    gpu.backend_->host = host.backend_;
    gpu.backend_->algebra = std::make_unique<backend::SharedAlgebra>(std::move(gpu.backend_->algebra), host.backend_);
    return gpu;
}

Device Device::best() {
    try {
        return cuda();
    } catch (const Error&) {  // there is none, or it is too full to start
        return cpu();
    }
}

const DeviceInfo& Device::info() const { return backend_->info; }

template <Real T>
Matrix<T> Device::allocate(Index rows, Index columns) const {
    backend::Storage& storage = *backend_->storage;
    return {storage.allocate(detail::matrix_bytes(rows, columns, sizeof(T))), rows, columns, storage.native()};
}

template Matrix<float> Device::allocate(Index, Index) const;
template Matrix<double> Device::allocate(Index, Index) const;

void Device::copy(MatrixView<const float> from, MatrixView<float> to) const { copy_matrix(*backend_, from, to); }
void Device::copy(MatrixView<const double> from, MatrixView<double> to) const { copy_matrix(*backend_, from, to); }

Matrix<float> Device::upload(MatrixView<const float> from) const { return copy_to(Memory::device, *this, from); }
Matrix<double> Device::upload(MatrixView<const double> from) const { return copy_to(Memory::device, *this, from); }

Matrix<float> Device::download(MatrixView<const float> from) const { return copy_to(Memory::host, *this, from); }
Matrix<double> Device::download(MatrixView<const double> from) const { return copy_to(Memory::host, *this, from); }

DeviceList list_devices(const CpuOptions& options) {
    DeviceList list{{Device::cpu(options).info()}, {}};
    try {
        for (DeviceInfo& gpu : backend::load_cuda_module().list()) list.devices.push_back(std::move(gpu));
    } catch (const DeviceError& error) {
        list.cuda_problem = error.what();
    }
    return list;
}

bool repays_gpu(double operations, const Device& cpu) {
    // About what one core does in the time that it takes to load CUDA's libraries and start a GPU.
    constexpr double kOperationsPerCore = 3e10;
    return operations >= kOperationsPerCore * cpu.info().cores;
}

std::size_t free_host_memory(const CpuOptions& options) {
    constexpr double kPerThread = 136 << 20;  // OpenBLAS's buffer, and a stack
    return static_cast<std::size_t>(backend::free_host_bytes(kPerThread * Device::cpu(options).info().cores));
}

}  // namespace lowdim
