#pragma once

#include <isa-l/igzip_lib.h>

#include <memory>
#include <vector>

#include "io/bytes/byte_source.hpp"

namespace lowdim::io {

inline constexpr std::string_view kGzipMagic = "\x1F\x8B";

/// Inflates a gzip stream of any number of members, with ISA-L, which is faster than zlib.
class Gunzip final : public Decompressor {
public:
    Gunzip();

    std::size_t read(const ByteSource& packed, std::span<char> buffer) override;
    std::string_view fault() const override { return fault_; }

private:
    void top_up(const ByteSource& packed);

    std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
    std::vector<char> input_;
    bool input_ended_ = false;
    std::string_view fault_;
};

}  // namespace lowdim::io
