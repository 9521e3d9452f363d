// The parts of `ContainersModule` that are not HDF5's.
#pragma once

#include "core/wording.hpp"
#include "io/bytes/containers.hpp"

namespace lowdim::io {

std::vector<ZipMember> open_zip(const std::filesystem::path& path);
SheetNames read_sheet(const std::filesystem::path& path, const std::optional<std::string>& sheet,
                      const std::function<void(const SheetCell&)>& visit);
std::unique_ptr<Decompressor> open_decompressor();

}  // namespace lowdim::io
