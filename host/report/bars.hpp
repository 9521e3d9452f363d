#pragma once

#include <optional>
#include <span>
#include <string>

#include "lowdim/matrix.hpp"

namespace lowdim::report {

/// Bars on a logarithmic scale, in under 80 characters a line. The values are numbered from `first`, and the one
/// numbered `mark` is pointed out. Where there are too many for a bar each, a bar shows the first of its group.
std::string plot_bars(std::span<const double> values, Index first, std::optional<Index> mark = {});

}  // namespace lowdim::report
