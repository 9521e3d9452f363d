#pragma once

#include <filesystem>

namespace lowdim {

/// The folder of the library, where the modules that it loads on first use lie too.
const std::filesystem::path& library_folder();

}  // namespace lowdim
