#pragma once

#include <cstdint>

#include "lowdim/device.hpp"

namespace lowdim {

struct LowRankOptions {
    Index rows = 100'000;
    Index columns = 20;
    Index rank = 5;
    double noise = 0.03;  ///< its deviation, as a share of each column's
    std::uint64_t seed = 0;
};

/// `rank` normal factors, mixed at random into columns of different scales and offsets, plus noise. The first column
/// lies near 250 and the second near −7. The result is in host memory.
template <Real T>
LOWDIM_API Matrix<T> generate_low_rank(const Device& device, const LowRankOptions& options = {});

}  // namespace lowdim
