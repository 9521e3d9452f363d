#include "lowdim/device.hpp"

#include "backend/cuda_module.hpp"
#include "backend/samples.hpp"
#include "core/host_matrix.hpp"
#include "lowdim/version.hpp"

namespace lowdim {
namespace {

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
    require(options.threads >= 0 && options.threads <= kMostThreads, "threads", options.threads,
            fmt::format("from 1 to {}, or 0 for all cores", kMostThreads));
    return Device(backend::open_cpu(options));
}

Device Device::cuda(int index, const CudaOptions& options) {
    require(index >= 0, "index", index, "at least 0");
    auto host = std::static_pointer_cast<backend::HostBackend>(cpu(options.host).state_);
    return Device(backend::load_cuda_module().open(index, options, std::move(host)));
}

const DeviceInfo& Device::info() const { return state_->info; }

void Device::wait() const {
    if (state_->finish_queued()) return;
    throw DataError(
        "a queued transform met a row that is NaN or infinite, or whose scores overflow: `transform` names the row");
}

template <Real T>
Matrix<T> Device::allocate(Index rows, Index columns) const {
    const std::size_t bytes = detail::matrix_bytes(rows, columns, sizeof(T));
    Matrix<T> matrix(state_->allocate(bytes, backend::Owner::caller), rows, columns, state_->native());
    state_->wait();  // so that the caller may use it on any stream
    return matrix;
}

template Matrix<float> Device::allocate(Index, Index) const;
template Matrix<double> Device::allocate(Index, Index) const;

void Device::copy(const Samples& from, const AnyView& to) const {
    check_reachable(*state_, from);
    check_output(*state_, to, from.rows(), from.columns(), from.dtype());
    if (from.rows() > 0 && from.columns() > 0) state_->copy(from, to);
    state_->wait();
}

Samples Device::hold(const Samples& samples) const {
    check_reachable(*state_, samples);
    if ((samples.is_source() && !samples.is_sparse()) || samples.memory() == Memory::device || samples.rows() == 0 ||
        samples.columns() == 0)
        return samples;
    const std::shared_ptr<const void> mirror = state_->mirror(samples);
    return mirror ? samples.held_by(std::make_shared<std::pair<Samples, std::shared_ptr<const void>>>(samples, mirror))
                  : samples;
}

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

std::size_t free_host_memory(const CpuOptions& options) {
    constexpr double kPerThread = 136 << 20;  // OpenBLAS's buffer, and a stack
    return static_cast<std::size_t>(free_host_bytes(kPerThread * Device::cpu(options).info().cores));
}

}  // namespace lowdim
