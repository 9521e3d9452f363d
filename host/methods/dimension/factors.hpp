// The spectrum's estimate: how many directions stand out of the noise.
#pragma once

#include "lowdim/analyze.hpp"
#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

/// The largest eigenvalue that noise of variance 1 gives, but for once in a thousand, after `k` directions are taken
/// out (Johnstone, 2001).
double noise_edge(Index rows, Index columns, Index k);

/// Whether k directions leave correlations over, by which a noise level for each column can be checked (Ledermann,
/// 1937).
constexpr bool can_tell_noise(Index k, Index columns) {
    return k < columns && (columns - k) * (columns - k) > columns + k;
}

struct LinearCount {
    Index spectrum = 0;
    SpectrumRule rule = SpectrumRule::noise;
    Index keep = 0;  ///< with the independent columns
    std::array<Index, 2> range{};
    NoiseSpectrum noise{};
};

LinearCount count_linear(const SplitData& data);

}  // namespace lowdim::methods
