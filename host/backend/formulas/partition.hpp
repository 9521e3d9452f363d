#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "backend/formulas/portable.hpp"
#include "lowdim/split.hpp"

namespace lowdim::backend {

/// Which part each row is in. A keyed permutation gives every row a position, and the parts are consecutive ranges of
/// positions. So the counts are exact, no list is stored, and any thread on any device can ask about any row.
class Partition {
public:
    static constexpr int kTraining = static_cast<int>(Part::training);

    /// All rows in one part.
    explicit Partition(Index rows) : Partition({rows, 0, 0}, 0) {}

    Partition(const SplitCounts& counts, std::uint64_t seed) : counts_(counts) {
        // A Feistel network mixes badly over fewer bits than this.
        constexpr int kFewestBits = 8;
        const int bits = std::max(kFewestBits, 64 - std::countl_zero(static_cast<std::uint64_t>(rows() - 1)));
        low_bits_ = bits / 2;
        high_bits_ = bits - low_bits_;
        std::uint64_t state = mix(seed);
        for (std::uint64_t& key : keys_) key = mix(state += 0x9E3779B97F4A7C15);
    }

    /// This partition, for a share of the rows that calls row `first` its row 0. Its counts remain those of the whole.
    Partition from(Index first) const {
        Partition share = *this;
        share.first_ += first;
        return share;
    }

    constexpr const SplitCounts& counts() const { return counts_; }
    constexpr Index rows() const { return counts_.training + counts_.validation + counts_.test; }
    constexpr int parts() const { return counts_.test > 0 ? 3 : counts_.validation > 0 ? 2 : 1; }
    constexpr Index count(int part) const {
        return std::array{counts_.training, counts_.validation, counts_.test}[part];
    }

    LOWDIM_PORTABLE int part_of(Index row) const {
        if (parts() == 1) return kTraining;
        // Permuting again until the result is a row restricts the permutation of 2^bits values to one of the rows.
        auto position = static_cast<std::uint64_t>(first_ + row);
        do {
            position = permute(position);
        } while (position >= static_cast<std::uint64_t>(rows()));
        const Index past_training = static_cast<Index>(position) - counts_.training;
        return static_cast<int>(past_training >= 0) + static_cast<int>(past_training >= counts_.validation);
    }

private:
    /// SplitMix64's finaliser.
    static constexpr std::uint64_t mix(std::uint64_t x) {
        x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
        x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
        return x ^ (x >> 31);
    }

    LOWDIM_PORTABLE std::uint64_t permute(std::uint64_t value) const {
        std::uint64_t high = value >> low_bits_;
        std::uint64_t low = value - (high << low_bits_);
        high ^= mix(low + keys_[0]) >> (64 - high_bits_);
        low ^= mix(high + keys_[1]) >> (64 - low_bits_);
        high ^= mix(low + keys_[2]) >> (64 - high_bits_);
        low ^= mix(high + keys_[3]) >> (64 - low_bits_);
        return high << low_bits_ | low;
    }

    SplitCounts counts_;
    Index first_ = 0;
    int low_bits_ = 0;
    int high_bits_ = 0;
    std::array<std::uint64_t, 4> keys_{};
};

}  // namespace lowdim::backend
