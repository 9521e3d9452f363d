#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lowdim/network.hpp"
#include "lowdim/spectrum.hpp"

namespace lowdim {

struct AnalyzeOptions {
    NetworkOptions network{};  ///< its split, seed and progress callback serve the other estimates too
};

struct Dimension {
    Index spectrum = 0;  ///< see `estimate_dimension`
    Index network = 0;   ///< the nodes that were kept
    bool clear = false;  ///< whether a gap decided `spectrum`

    /// Of the z-scaled rows, curved or not: see `estimate_manifold_dimension`. If it is unset, a warning says why.
    std::optional<double> manifold{};
    Index manifold_rows = 0;
};

struct Analysis {
    Dimension dimension;

    /// Of R = ZᵀZ/N over the z-scaled training rows: an eigenvalue per column, and an eigenvector per node.
    Spectrum spectrum;
    Network network;

    /// Per node, |cos| of the angle to its eigenvector (to their span, where eigenvalues tie).
    std::vector<double> alignment;

    std::vector<std::string> warnings;
};

/// Finds the intrinsic dimension of the samples from their spectrum, by growing a network, and from the distances
/// between neighbours.
LOWDIM_API Analysis analyze(const Device& device, const Samples& samples, const AnalyzeOptions& options = {});

}  // namespace lowdim
