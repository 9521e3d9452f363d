#pragma once

#include <cstdint>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim {

/// The shares of the rows that each part gets. They add up to 1, and only `test` may be 0.
struct Split {
    double training = 0.8;
    double validation = 0.2;
    double test = 0.0;
};

/// Throws `InvalidArgument` unless the shares are as above.
LOWDIM_API void check(const Split& split);

enum class Part : std::uint8_t { training, validation, test };

struct SplitCounts {
    Index training = 0;
    Index validation = 0;
    Index test = 0;
};

/// The held-out parts get their shares rounded to the nearest row, and at least one. Training gets the rest.
LOWDIM_API SplitCounts count_parts(Index rows, const Split& split = {});

/// The part that each row has in a fit with this split and seed, on any device. Far rows are left out first.
LOWDIM_API std::vector<Part> assign_parts(Index rows, const Split& split = {}, std::uint64_t seed = 0);

}  // namespace lowdim
