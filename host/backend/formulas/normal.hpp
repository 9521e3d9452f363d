#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// Four standard normals from one output of Philox4x32-10, by Box and Muller's transform of each pair of words.
/// cuRAND and Random123 agree on the words alone, so both back ends take their normals from here.
LOWDIM_PORTABLE std::array<double, 4> normals_from(const std::array<std::uint32_t, 4>& words) {
    std::array<double, 4> normals{};
    for (int i = 0; i < 4; i += 2) {
        const double radius = std::sqrt(-2 * std::log((words[i] + 0.5) * 0x1p-32));
        const double angle = 2 * std::numbers::pi * ((words[i + 1] + 0.5) * 0x1p-32);
        normals[i] = radius * std::cos(angle);
        normals[i + 1] = radius * std::sin(angle);
    }
    return normals;
}

}  // namespace lowdim::backend
