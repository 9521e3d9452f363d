#include "io/bytes/containers.hpp"

#include <dlfcn.h>

#include "core/modules.hpp"
#include "core/wording.hpp"
#include "io/bytes/parquet.hpp"
#include "lowdim/version.hpp"

namespace lowdim::io {
namespace {

template <class Module>
const Module& load_module(std::string_view name, std::string_view purpose) {
    const std::filesystem::path path = library_folder() / fmt::format("liblowdim-{}.so", name);
    void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);  // never closed, since its exceptions may last
    void* entry = module != nullptr ? dlsym(module, fmt::format("lowdim_{}_module", name).c_str()) : nullptr;
    if (entry == nullptr) fail<IoError>("cannot load the module for {}: {}", purpose, dlerror());
    const Module& found = *reinterpret_cast<const Module* (*)()>(entry)();
    if (found.version != version())
        fail<IoError>("{} is of version {}, but the library is of version {}", path.string(), found.version, version());
    return found;
}

}  // namespace

const ContainersModule& containers() {
    static const auto& module = load_module<ContainersModule>("containers", "HDF5, xlsx and compressed files");
    return module;
}

const ParquetModule& parquet() {
    static const auto& module = load_module<ParquetModule>("parquet", "Parquet, which is built where Arrow is found");
    return module;
}

}  // namespace lowdim::io
