// The module's one entry point.

#include "backend/cuda_module.hpp"
#include "core/wording.hpp"
#include "cuda/gpu.hpp"

namespace lowdim::cuda {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// The number of GPUs. Where there is none, this throws with the reason.
int count_devices() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {  // which a missing driver reports too
        int driver = 0;
        cudaDriverGetVersion(&driver);
        if (driver == 0) throw DeviceError("no NVIDIA driver is installed, so there is no CUDA device");
        fail<UnusableGpus>("the NVIDIA driver is for CUDA {}, but lowdim was built with CUDA {}", version_text(driver),
                           version_text(CUDART_VERSION));
    }
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0))
        throw DeviceError("the NVIDIA driver finds no CUDA device");
    check(status, "cudaGetDeviceCount");
    return count;
}

DeviceInfo describe(int index) {
    cudaDeviceProp properties{};
    LOWDIM_CHECKED(cudaGetDeviceProperties, &properties, index);
    return {.id = fmt::format("cuda:{}", index),
            .name = properties.name,
            .libraries = fmt::format("CUDA {}, compute capability {}.{}", version_text(CUDART_VERSION),
                                     properties.major, properties.minor),
            .cores = properties.multiProcessorCount,
            .memory_bytes = properties.totalGlobalMem};
}

std::vector<DeviceInfo> list() {
    std::vector<DeviceInfo> devices(count_devices());
    for (int index = 0; index < std::ssize(devices); ++index) devices[index] = describe(index);
    return devices;
}

std::shared_ptr<Backend> open(int index, const CudaOptions& options, std::shared_ptr<HostBackend> cpu) {
    if (const int count = count_devices(); index >= count) {
        fail<DeviceError>("there is no cuda:{}: this machine has {} GPU{}, numbered from 0", index, count,
                          count > 1 ? "s" : "");
    }
    auto gpu = std::make_shared<Gpu>(Context::open(index, options), std::move(cpu));
    gpu->info = describe(index);
    return gpu;
}

}  // namespace
}  // namespace lowdim::cuda

const lowdim::backend::CudaModule* lowdim_cuda_module(bool caller_has_runtime) {
    lowdim::cuda::DeviceScope::may_return_to_0 = caller_has_runtime;
    static constexpr lowdim::backend::CudaModule kModule{LOWDIM_VERSION, lowdim::cuda::list, lowdim::cuda::open};
    return &kModule;
}
