#include "io/bytes/input_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

namespace lowdim::io {

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.c_str()),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      file_(descriptor_ ? gzdopen(fcntl(descriptor_.number(), F_DUPFD_CLOEXEC, 0), "rb") : nullptr, gzclose) {
    if (!file_) fail<IoError>("cannot open {}: {}", name_, std::strerror(errno));
    gzbuffer(file_.get(), 1 << 17);
    std::error_code no_size;
    const auto size = std::filesystem::file_size(path, no_size);
    size_ = no_size || path == "-" ? 0 : static_cast<Index>(size);
}

std::string_view InputFile::peek(std::size_t size) {
    for (bool ended = false; !ended && peeked_.size() < size;) {
        std::string bytes(size - peeked_.size(), '\0');
        const std::size_t count = read_stored(bytes);
        ended = count < bytes.size();
        decode({bytes.data(), count}, ended);
    }
    return std::string_view(peeked_).substr(0, size);
}

std::size_t InputFile::read(std::span<char> buffer) {
    if (decoder_) peek(buffer.size());
    const std::size_t held = peeked_.copy(buffer.data(), buffer.size());
    skip_peeked(held);
    return held + read_stored(buffer.subspan(held));
}

void InputFile::decode_from(const std::string& encoding) {
    decoder_.emplace(encoding_ = encoding);
    decode(std::exchange(peeked_, {}), false);
}

void InputFile::decode(std::string_view bytes, bool last) {
    if (!decoder_) {
        peeked_ += bytes;
    } else if (!decoder_->decode(bytes, peeked_, last)) {
        throw error("the text is not in the `encoding` {}", encoding_);
    }
}

Index InputFile::most_bytes() const {
    constexpr Index kBestCompression = 1032;
    if (size_ == 0) return std::numeric_limits<Index>::max();
    return seekable() ? size_ : size_ * kBestCompression;
}

Index InputFile::position() const { return source_ ? 0 : std::max<Index>(gzoffset(file_.get()), 0); }

std::size_t InputFile::read_stored(std::span<char> buffer) {
    const std::size_t count = source_ ? source_(buffer) : gzfread(buffer.data(), 1, buffer.size(), file_.get());
    delivered_ += static_cast<Index>(count);
    if (count == buffer.size() || source_) return count;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail<IoError>("cannot read {}: {}", name_, std::strerror(errno));
    if (status == Z_BUF_ERROR) throw error("the file is truncated: its gzip stream ends early");
    if (status != Z_OK) throw error("the gzip stream is damaged");
    return count;
}

}  // namespace lowdim::io
