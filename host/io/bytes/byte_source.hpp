#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace lowdim::io {

using ByteSink = std::function<void(std::string_view)>;

/// Fills as much of the buffer as there are bytes left, and returns how much that is.
using ByteSource = std::function<std::size_t(std::span<char>)>;

}  // namespace lowdim::io
