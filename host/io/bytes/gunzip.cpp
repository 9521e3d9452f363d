#include "io/bytes/gunzip.hpp"

#include <algorithm>
#include <cstring>

namespace lowdim::io {

Gunzip::Gunzip() : input_(1 << 19) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
    state_->next_in = reinterpret_cast<std::uint8_t*>(input_.data());
}

/// ISA-L must get a member's header in one piece, and that may have 64 kB of extra fields.
void Gunzip::top_up(const ByteSource& packed) {
    if (input_ended_ || state_->avail_in >= input_.size() / 4) return;
    std::memmove(input_.data(), state_->next_in, state_->avail_in);
    state_->next_in = reinterpret_cast<std::uint8_t*>(input_.data());
    state_->avail_in += packed(std::span(input_).subspan(state_->avail_in));
    input_ended_ = state_->avail_in < input_.size();
}

std::size_t Gunzip::read(const ByteSource& packed, std::span<char> buffer) {
    std::size_t done = 0;
    while (done < buffer.size() && fault_.empty()) {
        top_up(packed);
        if (state_->block_state == ISAL_BLOCK_FINISH) {
            const std::string_view rest(reinterpret_cast<char*>(state_->next_in), state_->avail_in);
            if (rest.empty()) break;
            if (const std::size_t padding = std::min(rest.find_first_not_of('\0'), rest.size()); padding > 0) {
                state_->next_in += padding;
                state_->avail_in -= padding;
                continue;
            }
            if (!rest.starts_with(kGzipMagic)) {
                fault_ = "the gzip stream is damaged: what follows a part of it is no other part";
                break;
            }
            isal_inflate_reset(state_.get());
        }
        const std::size_t room = std::min<std::size_t>(buffer.size() - done, 1 << 30);
        state_->next_out = reinterpret_cast<std::uint8_t*>(&buffer[done]);
        state_->avail_out = room;
        const int status = isal_inflate(state_.get());
        done += room - state_->avail_out;
        const bool is_starved = state_->block_state != ISAL_BLOCK_FINISH && state_->avail_out > 0 && input_ended_;
        if (is_starved) fault_ = "the file is truncated: its gzip stream ends early";
        if (status != ISAL_DECOMP_OK) fault_ = "the gzip stream is damaged";
    }
    return done;
}

}  // namespace lowdim::io
