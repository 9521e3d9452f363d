#include "io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace lowdim::io {

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw IoError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
    gzbuffer(file_.get(), 1 << 17);
    std::error_code no_size;
    const auto size = std::filesystem::file_size(path, no_size);
    size_ = no_size ? 0 : static_cast<Index>(size);
}

std::string_view InputFile::peek(std::size_t size) {
    if (const std::size_t held = peeked_.size(); held < size) {
        peeked_.resize(size);
        peeked_.resize(held + read_unpeeked(std::span(peeked_).subspan(held)));
    }
    return std::string_view(peeked_).substr(0, size);
}

std::size_t InputFile::read(std::span<char> buffer) {
    const std::size_t held = peeked_.copy(buffer.data(), buffer.size());
    skip_peeked(held);
    return held + read_unpeeked(buffer.subspan(held));
}

Index InputFile::position() const { return std::max<Index>(gzoffset(file_.get()), 0); }

std::size_t InputFile::read_unpeeked(std::span<char> buffer) {
    const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
    if (count == buffer.size()) return count;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw IoError(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
    if (status == Z_BUF_ERROR) throw error("the file is truncated: its gzip stream ends early");
    if (status != Z_OK) throw error("the gzip stream is damaged");
    return count;
}

}  // namespace lowdim::io
