#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"

namespace lowdim::backend {

/// There may be GPUs, but their driver is too old for this build, or NVIDIA's libraries are missing.
struct LOWDIM_API UnusableGpus : DeviceError {
    using DeviceError::DeviceError;
};

/// What the CUDA module exports. It shares C++ types with the library, so the two must be of one version.
struct CudaModule {
    const char* version;  ///< stays first, so that any version can read it
    std::vector<DeviceInfo> (*list)();
    std::shared_ptr<Backend> (*open)(int index, const CudaOptions& options, std::shared_ptr<HostBackend> cpu);
};

/// Loads the module from beside the library, once. Throws `DeviceError` with the reason if it cannot.
const CudaModule& load_cuda_module();

}  // namespace lowdim::backend

/// A process that had not loaded CUDA's runtime itself has no current device to be restored.
extern "C" LOWDIM_API const lowdim::backend::CudaModule* lowdim_cuda_module(bool caller_has_runtime);
