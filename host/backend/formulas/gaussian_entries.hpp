// The entries of a Gaussian projection. Saved models depend on every bit of them, so nothing here may change.
//
// It is Box and Muller's transform in float32, with series in place of the math library. Each step is one that IEEE 754
// rounds in one way only, so every device gets the same bits, and a loop over it vectorises. No product feeds a sum
// except through `fma`, so a compiler has nothing to contract.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// c₀ + x (c₁ + x (...))
template <class... Rest>
LOWDIM_PORTABLE float horner([[maybe_unused]] float x, float first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return first;
    } else {
        return std::fma(x, horner(x, rest...), first);
    }
}

/// √(−2 ln u), where u is the word's top 31 bits, made odd and rounded to float32, over 2³¹.
LOWDIM_PORTABLE float gaussian_radius(std::uint32_t word) {
    constexpr std::int32_t kBitsOfRootHalf = 0x3F3504F3;
    const auto bits = std::bit_cast<std::int32_t>(static_cast<float>(static_cast<std::int32_t>(word >> 1 | 1)));
    const std::int32_t exponent = (bits - kBitsOfRootHalf) >> 23;
    const auto mantissa = std::bit_cast<float>(bits - (exponent << 23));  // from √½ to √2

    const float s = (mantissa - 1) / (mantissa + 1);  // ln(mantissa) = 2 artanh(s)
    const float series = horner(s * s, -4.0F, -4.0F / 3, -4.0F / 5, -4.0F / 7, -4.0F / 9);
    return std::sqrt(std::fma(static_cast<float>(31 - exponent), 2 * std::numbers::ln2_v<float>, s * series));
}

struct GaussianPair {
    float first;
    float second;
};

/// r cos θ and r sin θ, where `a` gives r, and θ = 2π b / 2³² − π/4 to 25 bits.
LOWDIM_PORTABLE GaussianPair gaussian_pair(std::uint32_t a, std::uint32_t b) {
    constexpr std::int32_t kEighthTurn = 1 << 23;
    const auto within_quadrant = static_cast<std::int32_t>((b << 2) >> 8 | 1) - kEighthTurn;
    const float x = static_cast<float>(within_quadrant) * (std::numbers::pi_v<float> / 4 / kEighthTurn);
    const float sine = x * horner(x * x, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
    const float cosine = horner(x * x, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);

    // The word's top bit is a half turn, and the next a quarter turn. A branch would stop a loop from vectorising.
    const auto radius = std::bit_cast<float>(std::bit_cast<std::uint32_t>(gaussian_radius(a)) | (b & 0x8000'0000U));
    const auto turned = static_cast<float>(static_cast<std::int32_t>(b >> 30 & 1));
    const float straight = 1 - turned;
    return {radius * std::fma(straight, cosine, -turned * sine), radius * std::fma(straight, sine, turned * cosine)};
}

}  // namespace lowdim::backend
