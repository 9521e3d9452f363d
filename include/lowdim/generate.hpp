#pragma once

#include <cstdint>
#include <vector>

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

struct SwissRollOptions {
    Index rows = 1000;
    double noise = 0;  ///< its deviation, in each coordinate
    std::uint64_t seed = 0;
};

template <Real T>
struct SwissRoll {
    Matrix<T> points;               ///< in host memory
    std::vector<double> positions;  ///< each point's t, its position along the roll
};

/// The points (t cos t, h, t sin t), for t uniform from 1.5π to 4.5π and h uniform from 0 to 21, plus normal noise.
template <Real T>
LOWDIM_API SwissRoll<T> generate_swiss_roll(const Device& device, const SwissRollOptions& options = {});

}  // namespace lowdim
