#pragma once

#include "methods/umap/fuzzy_graph.hpp"

namespace lowdim::methods {

struct SpectralTask {
    const LayoutGraph& graph;
    std::span<const Index> members;  ///< of one connected piece, of which there are more than `dimensions`
    std::span<const Index> places;   ///< of each point among the members of its own piece
    Index dimensions;
    std::uint64_t seed;
    int threads;  ///< which change no bit
    const ProgressCallback& progress;
};

/// The piece's Laplacian eigenmap (Belkin and Niyogi, 2003), with a row for each dimension. It is only a start, so the
/// work on it is bounded, and the eigenvectors of a huge and thin piece stay rough.
Matrix<double> eigenmap(Backend& serial, const SpectralTask& task);

}  // namespace lowdim::methods
