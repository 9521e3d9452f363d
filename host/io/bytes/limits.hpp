// What a file may not exceed. docs/files.md lists these.
#pragma once

#include "lowdim/matrix.hpp"

namespace lowdim::io {

inline constexpr Index kMostArrayColumns = Index{1} << 24;
inline constexpr Index kMostEmptyRows = Index{1} << 31;  ///< of an array with no columns, whose size says nothing

/// A sparse matrix may have so many rows, and `kMostArrayColumns` columns, and a few more of each for each entry.
inline constexpr Index kSpareSparseRows = Index{1} << 22;
inline constexpr Index kLinesPerEntry = 8;

inline constexpr Index kMostTextColumns = Index{1} << 21;
inline constexpr std::size_t kLongestLine = std::size_t{64} << 20;
inline constexpr std::size_t kLongestNpyHeader = std::size_t{1} << 20;

/// A table may have so many lines that are no rows, and a few more for each row above them.
inline constexpr Index kMostIdleLines = Index{1} << 20;
inline constexpr Index kIdleLinesPerRow = 10;

/// What a workbook's parts may unpack to, and what a sheet may take as text.
inline constexpr std::uint64_t kMostWorkbookBytes = std::uint64_t{2} << 30;

inline constexpr std::size_t kLongestModelHeader = 100'000'000;
inline constexpr Index kMostHeaderItems = 100'000;

}  // namespace lowdim::io
