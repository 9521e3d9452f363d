#include "io/bytes/containers.hpp"

#include <dlfcn.h>

#include "core/modules.hpp"
#include "core/wording.hpp"
#include "lowdim/version.hpp"

namespace lowdim::io {

const ContainersModule& containers() {
    static const ContainersModule* const kModule = [] {
        const std::filesystem::path path = library_folder() / "liblowdim-containers.so";
        void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);  // never closed, since its exceptions may last
        void* entry = module != nullptr ? dlsym(module, "lowdim_containers_module") : nullptr;
        if (entry == nullptr) fail<IoError>("cannot load the module for HDF5 and zip files: {}", dlerror());
        const ContainersModule* found = reinterpret_cast<decltype(&lowdim_containers_module)>(entry)();
        if (found->version != version())
            fail<IoError>("{} is of version {}, but the library is of version {}", path.string(), found->version,
                          version());
        return found;
    }();
    return *kModule;
}

}  // namespace lowdim::io
