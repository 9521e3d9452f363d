#pragma once

#include "lowdim/neighbors/umap.hpp"
#include "methods/umap/fuzzy_graph.hpp"

namespace lowdim::methods {

/// Each connected piece's points.
using PieceList = std::vector<std::vector<Index>>;
PieceList pieces_of(const LayoutGraph& graph);

/// The points' first positions, in a cube of side 10. `points` is a host view. The threads change no bit.
Matrix<float> starting_positions(const Samples& points, const LayoutGraph& graph, const PieceList& pieces,
                                 const UmapOptions& options, int threads);

}  // namespace lowdim::methods
