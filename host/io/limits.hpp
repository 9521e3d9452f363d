// What a data file may not exceed. docs/files.md lists these.
#pragma once

#include "lowdim/matrix.hpp"

namespace lowdim::io {

inline constexpr Index kMostArrayColumns = Index{1} << 24;
inline constexpr Index kMostTextColumns = Index{1} << 21;
inline constexpr std::size_t kLongestLine = std::size_t{64} << 20;
inline constexpr std::size_t kLongestNpyHeader = std::size_t{1} << 20;

}  // namespace lowdim::io
