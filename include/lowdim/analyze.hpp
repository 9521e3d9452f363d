#pragma once

#include <string>
#include <vector>

#include "lowdim/network.hpp"
#include "lowdim/spectrum.hpp"

namespace lowdim {

struct AnalyzeOptions {
    NetworkOptions network{};  ///< its split, seed and progress callback serve the spectrum too
};

struct Dimension {
    Index spectrum = 0;  ///< see `estimate_dimension`
    Index network = 0;   ///< the nodes that were kept
    bool clear = false;  ///< whether a gap decided `spectrum`
};

struct Analysis {
    Dimension dimension;

    /// Of R = ZᵀZ/N over the z-scaled training rows: an eigenvalue per column, and an eigenvector per node.
    Spectrum spectrum;
    Network network;

    /// Per node, |cos| of the angle to its eigenvector (to their span, where eigenvalues tie).
    std::vector<double> alignment;

    /// The network's, and the spectrum's.
    std::vector<std::string> warnings;
};

/// Finds the intrinsic dimension of the samples twice: from their spectrum, and by growing a network.
LOWDIM_API Analysis analyze(const Device& device, const Samples& samples, const AnalyzeOptions& options = {});

}  // namespace lowdim
