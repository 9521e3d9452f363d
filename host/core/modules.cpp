#include "core/modules.hpp"

#include <dlfcn.h>

namespace lowdim {
namespace {

std::filesystem::path locate_library() {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&locate_library), &library);
    std::error_code ignored;
    return std::filesystem::absolute(library.dli_fname, ignored).parent_path();
}

// Made absolute as the library loads, before the program can change its working directory.
const std::filesystem::path kLibraryFolder = locate_library();

}  // namespace

const std::filesystem::path& library_folder() { return kLibraryFolder; }

}  // namespace lowdim
