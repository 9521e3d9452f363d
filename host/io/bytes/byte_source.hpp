#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace lowdim::io {

using ByteSink = std::function<void(std::string_view)>;

/// Fills as much of the buffer as there are bytes left, and returns how much that is.
using ByteSource = std::function<std::size_t(std::span<char>)>;

class Decompressor {
public:
    virtual ~Decompressor() = default;

    /// Returns how much of `buffer` it filled from the `packed` bytes: all of it, unless they end or it has a `fault`.
    virtual std::size_t read(const ByteSource& packed, std::span<char> buffer) = 0;

    /// What is wrong with the stream, or nothing.
    virtual std::string_view fault() const = 0;
};

}  // namespace lowdim::io
