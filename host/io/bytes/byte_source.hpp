#pragma once

#include <functional>
#include <span>

namespace lowdim::io {

/// Fills as much of the buffer as there are bytes left, and returns how much that is.
using ByteSource = std::function<std::size_t(std::span<char>)>;

}  // namespace lowdim::io
