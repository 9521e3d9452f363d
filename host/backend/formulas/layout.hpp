// The steps of UMAP's layout, in float32.
//
// In an epoch, each point takes its edges that are due, in turn. Each pulls it towards a neighbour, and then some
// points that are drawn at random push it away. It moves only itself, and sees the others where the last epoch left
// them. So no two threads write to one place, and their order changes nothing.
#pragma once

#include <bit>
#include <cstdint>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

struct LayoutEdge {
    std::uint32_t to;
    float weight;  ///< at most 1: the share of the epochs in which it is due

    LOWDIM_PORTABLE bool is_due(int epoch) const {
        return static_cast<int>(static_cast<float>(epoch + 1) * weight) >
               static_cast<int>(static_cast<float>(epoch) * weight);
    }
};

/// xᵖ to 0.03%, for x from 1e-12 to 1e12 and p up to 3. It has no branch and no table, so loops over it are vectorised.
LOWDIM_PORTABLE float rough_power(float x, float p) {
    const int bits = std::bit_cast<int>(x);
    const float m = std::bit_cast<float>((bits & 0x7FFFFF) | 0x3F800000) - 1;
    const float log2 = static_cast<float>((bits >> 23) - 127) +
                       (0.0001146F + m * (1.4368749F + m * (-0.6708827F + m * (0.3122695F + m * -0.0784407F))));
    const float biased = p * log2 + 127;
    const int whole = static_cast<int>(biased);
    const float f = biased - static_cast<float>(whole);
    return std::bit_cast<float>(whole << 23) * (0.9999003F + f * (0.6963248F + f * (0.2246932F + f * 0.0789673F)));
}

/// The share of its last move that a point keeps, and by which its steps are shorter. Whole steps towards where the
/// others were an epoch ago would overshoot, and tear a sheet.
inline constexpr float kMomentum = 0.8F;

/// Points at a squared distance s are as alike as 1 / (1 + a sᵇ).
struct LayoutRule {
    float a;
    float b;
    float repulsion;
    float learning_rate;  ///< in the first epoch, from which it falls to 0
    int negatives;        ///< for each edge that is due
    int epochs;
    std::uint32_t key;  ///< of the draws

    LOWDIM_PORTABLE float rate(int epoch) const {
        const float left = 1 - static_cast<float>(epoch) / static_cast<float>(epochs);
        return learning_rate * (1 - kMomentum) * left * left;
    }

    /// Each of these, times the difference from the other point, is a gradient of the cross entropy.
    LOWDIM_PORTABLE float pull(float squared) const {
        const float s = within_range(squared);
        const float unlikeness = a * rough_power(s, b);
        return -2 * b * unlikeness / (s * (1 + unlikeness));
    }
    LOWDIM_PORTABLE float push(float squared) const {
        const float s = within_range(squared);
        return 2 * repulsion * b / ((0.001F + s) * (1 + a * rough_power(s, b)));
    }

    static LOWDIM_PORTABLE float clipped(float gradient) {
        const float raised = gradient > -4 ? gradient : -4;
        return raised < 4 ? raised : 4;
    }

    /// What all points' draws share, for one push after their `turn`th edge of an epoch.
    LOWDIM_PORTABLE std::uint32_t salt(int epoch, int turn, int negative) const {
        return mixed(mixed(mixed(key + epoch) + turn) + negative);
    }
    static LOWDIM_PORTABLE std::uint32_t drawn(std::uint32_t salt, std::uint32_t name, std::uint32_t points) {
        return std::uint64_t{mixed(name * 0x9E3779B1U + salt)} * points >> 32;
    }

private:
    /// That of `rough_power`. Positive floats compare as their bits do, and on floats the compiler would branch.
    static LOWDIM_PORTABLE float within_range(float squared) {
        return std::bit_cast<float>(std::min(std::bit_cast<int>(squared + 1e-12F), std::bit_cast<int>(1e12F)));
    }

    /// MurmurHash3's finaliser. Philox would take longer than the step that it serves.
    static LOWDIM_PORTABLE std::uint32_t mixed(std::uint32_t x) {
        x = (x ^ x >> 16) * 0x85EBCA6BU;
        x = (x ^ x >> 13) * 0xC2B2AE35U;
        return x ^ x >> 16;
    }
};

/// One epoch's arrays. Positions have a row for each point, with no padding.
struct LayoutEpoch {
    const Index* starts;
    const LayoutEdge* edges;
    MatrixView<const float> others;  ///< where the edges lead
    MatrixView<const float> before;  ///< the same, unless the points are new ones among fixed others
    MatrixView<float> after;         ///< which starts with the positions before those
    int number;

    LOWDIM_PORTABLE bool moves_others() const { return before.data == others.data; }

    /// Ends a point's epoch.
    LOWDIM_PORTABLE void finish(Index point, Index k, float stepped_to) const {
        after(point, k) = stepped_to + kMomentum * (before(point, k) - after(point, k));
    }

    /// What a point's draws follow. A new point's is its nearest neighbour, and not its place among the new ones.
    LOWDIM_PORTABLE std::uint32_t name_of(Index point) const {
        return moves_others() ? static_cast<std::uint32_t>(point) : edges[starts[point]].to;
    }
};

}  // namespace lowdim::backend
