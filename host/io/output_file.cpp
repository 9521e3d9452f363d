#include "io/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "lowdim/error.hpp"

namespace lowdim::io {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / fmt::format(".lowdim-{:08x}.part", std::random_device()())),
      file_(std::fopen(draft_.c_str(), "wbxe")) {
    if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
    std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) < bytes.size()) fail();
}

void OutputFile::commit() {
    if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
    draft_.clear();
}

void OutputFile::fail() const {
    throw IoError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace lowdim::io
