#include "io/bytes/decoder.hpp"
#include "core/wording.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace lowdim::io {

Decoder::Decoder(const std::string& encoding) {
    iconv_t state = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(state) == -1)
        refuse("encoding", "is '{}', but must be a name that 'iconv --list' shows", encoding);
    state_.reset(state);
}

bool Decoder::decode(std::string_view bytes, std::string& text, bool last) {
    constexpr std::size_t kMostGrowth = 4;
    pending_ += bytes;
    char* in = pending_.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = kMostGrowth * (in_left + 4);
    text.resize(text.size() + out_left);
    char* out = text.data() + text.size() - out_left;
    const bool valid =
        iconv(state_.get(), &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1) || errno != EILSEQ;
    if (last) iconv(state_.get(), nullptr, nullptr, &out, &out_left);  // a letter may be waiting for its accent
    text.resize(text.size() - out_left);
    pending_.erase(0, pending_.size() - in_left);
    return valid && (!last || in_left == 0);
}

bool is_utf8(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return true;
    Decoder decoder("UTF-8");
    std::string same;
    return decoder.decode(text, same, true);
}

}  // namespace lowdim::io
