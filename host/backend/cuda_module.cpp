#include "backend/cuda_module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "core/modules.hpp"
#include "core/wording.hpp"
#include "lowdim/version.hpp"

namespace lowdim::backend {
namespace {

bool runtime_is_loaded() {
    const auto is_runtime = [](dl_phdr_info* library, std::size_t, void*) {
        return static_cast<int>(std::string_view(library->dlpi_name).find("libcudart") != std::string_view::npos);
    };
    return dl_iterate_phdr(is_runtime, nullptr) != 0;
}

const CudaModule& load() {
    const std::filesystem::path path = library_folder() / "liblowdim-cuda.so";
    if (!std::string_view(LOWDIM_WHY_NO_CUDA).empty())
        throw DeviceError("lowdim was built without CUDA: " LOWDIM_WHY_NO_CUDA);

    if (!std::filesystem::exists(path))
        fail<DeviceError>("the CUDA module {} is not there: scripts/build.sh builds it", path.string());

    const bool caller_has_runtime = runtime_is_loaded();
    // Never closed: matrices and exceptions that it made may outlive every device.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "lowdim_cuda_module") : nullptr;
    if (entry == nullptr) {
        const std::string why = fmt::format(
            "cannot load the CUDA module: {}. NVIDIA's libraries come with its toolkit, and for Python with: pip "
            "install 'lowdim[cuda]'",
            dlerror());
        const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
        if (has_driver) throw UnusableGpus(why);
        throw DeviceError(why);
    }

    const CudaModule& loaded = *reinterpret_cast<decltype(&lowdim_cuda_module)>(entry)(caller_has_runtime);
    if (loaded.version != version())
        fail<DeviceError>("the CUDA module {} is of version {}, but the library is of version {}", path.string(),
                          loaded.version, version());
    return loaded;
}

}  // namespace

const CudaModule& load_cuda_module() {
    static const CudaModule& module = load();
    return module;
}

}  // namespace lowdim::backend
