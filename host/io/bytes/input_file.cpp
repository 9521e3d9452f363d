#include "io/bytes/input_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>

#include "io/bytes/containers.hpp"
#include "io/bytes/gunzip.hpp"

namespace lowdim::io {
namespace {

std::unique_ptr<Decompressor> decompressor_for(std::string_view start) {
    if (start.starts_with(kGzipMagic)) return std::make_unique<Gunzip>();
    const bool is_zstd = start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("P*M\x18");  // as pzstd starts
    const bool is_bzip2 = start.starts_with("BZh") && start.ends_with("1AY&SY");
    return is_zstd || is_bzip2 || start.starts_with("\xFD\x37zXZ") ? containers().open_decompressor() : nullptr;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.c_str()),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor_) fail<IoError>("cannot open {}: {}", name_, std::strerror(errno));
    constexpr std::size_t kLongestMagic = 10;
    std::string start(kLongestMagic, '\0');
    start.resize(read_raw(start));
    start_ = start;
    decompressor_ = decompressor_for(start);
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
    constexpr Index kBestOfGzip = 1032;
    if (seekable()) return size_;
    const bool is_bounded = size_ > 0 && dynamic_cast<const Gunzip*>(decompressor_.get()) != nullptr;
    return is_bounded ? size_ * kBestOfGzip : std::numeric_limits<Index>::max();
}

std::size_t InputFile::read_raw(std::span<char> buffer) {
    std::size_t done = start_.copy(buffer.data(), buffer.size());
    start_.erase(0, done);
    while (done < buffer.size()) {
        const ssize_t count = ::read(descriptor_.number(), &buffer[done], buffer.size() - done);
        if (count == 0) break;
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail<IoError>("cannot read {}: {}", name_, std::strerror(errno));
        done += count;
        position_ += count;
    }
    return done;
}

std::size_t InputFile::read_stored(std::span<char> buffer) {
    const ByteSource raw = [this](std::span<char> bytes) { return read_raw(bytes); };
    const std::size_t count = decompressor_ ? decompressor_->read(raw, buffer)
                              : source_     ? source_(buffer)
                                            : raw(buffer);
    if (decompressor_ && !decompressor_->fault().empty()) throw error("{}", decompressor_->fault());
    delivered_ += static_cast<Index>(count);
    return count;
}

}  // namespace lowdim::io
