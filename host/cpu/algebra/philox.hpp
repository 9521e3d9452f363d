#pragma once

#include <Random123/philox.h>

#include <array>
#include <cstdint>

#include "backend/formulas/portable.hpp"

namespace lowdim::cpu {

/// What cuRAND's `curand4` gives after `curand_init(seed, stream, 4 * position)`.
LOWDIM_PORTABLE std::array<std::uint32_t, 4> philox_words(std::uint64_t seed, std::uint64_t stream,
                                                          std::uint64_t position) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    const philox4x32_ctr_t words = philox4x32_R(
        10, {{low(position), low(position >> 32), low(stream), low(stream >> 32)}}, {{low(seed), low(seed >> 32)}});
    return {words.v[0], words.v[1], words.v[2], words.v[3]};
}

}  // namespace lowdim::cpu
