// The entries of a sparse projection. Saved models depend on every one of them, so nothing here may change.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// A non-zero: twice its column, plus 1 if it is negative. So entries sort as their columns do.
using SparseEntry = std::uint32_t;

/// Turns random words into a row in which each entry is non-zero with probability `density`. It draws the gaps between
/// those, so its cost follows their number, and it uses integers only, so every device finds the same places.
class SparseDecoder {
public:
    explicit SparseDecoder(double density) {
        std::uint64_t power = density < 1 ? 0 - static_cast<std::uint64_t>(std::ceil(std::ldexp(density, 64))) : 0;
        for (; power > 0 && bits_ < std::ssize(powers_); power = times(power, power)) powers_[bits_++] = power;
    }

    /// Calls `visit(entry)` for each non-zero of a row. `next_words()` gives its stream's next four words.
    template <class Words, class Visit>
    LOWDIM_PORTABLE void decode(Index columns, Words next_words, Visit visit) const {
        for (Index column = -1;;) {
            const std::array<std::uint32_t, 4> words = next_words();
            const std::array draws{std::uint64_t{words[1]} << 32 | words[0], std::uint64_t{words[3]} << 32 | words[2]};
            const std::array gaps = gaps_for(draws);
            for (int i = 0; i < 2; ++i) {
                column += gaps[i] + 1;
                if (column >= columns) return;
                visit(static_cast<SparseEntry>(2 * column) | static_cast<SparseEntry>(draws[i] & 1));
            }
        }
    }

private:
    /// The product of two fractions of 2⁶⁴, rounded down.
    static LOWDIM_PORTABLE std::uint64_t times(std::uint64_t a, std::uint64_t b) {
        return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
    }

    /// A gap is g or longer with probability qᵍ, where q = 1 − density. So it is the largest g with draw < qᵍ, which is
    /// found a bit at a time. Two searches side by side hide each other's latency.
    LOWDIM_PORTABLE std::array<Index, 2> gaps_for(const std::array<std::uint64_t, 2>& draws) const {
        std::array<Index, 2> gaps{};
        std::array<std::uint64_t, 2> chances{UINT64_MAX, UINT64_MAX};
        for (int bit = bits_ - 1; bit >= 0; --bit) {
            for (int i = 0; i < 2; ++i) {
                const std::uint64_t longer = times(chances[i], powers_[bit]);
                const bool reached = draws[i] < longer;
                chances[i] = reached ? longer : chances[i];
                gaps[i] = 2 * gaps[i] + static_cast<Index>(reached);
            }
        }
        return gaps;
    }

    std::array<std::uint64_t, 32> powers_{};  ///< q, q², q⁴, ... while they are above 0
    int bits_ = 0;
};

}  // namespace lowdim::backend
