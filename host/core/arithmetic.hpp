#pragma once

#include <algorithm>

#include "lowdim/matrix.hpp"

namespace lowdim {

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

/// Calls `visit(first, count)` on equal pieces of [begin, end), none longer than `longest`.
template <class Visit>
void for_each_piece(Index begin, Index end, Index longest, const Visit& visit) {
    if (begin == end) return;
    const Index length = divide_up(end - begin, divide_up(end - begin, longest));
    for (Index first = begin; first < end; first += length) visit(first, std::min(length, end - first));
}

}  // namespace lowdim
