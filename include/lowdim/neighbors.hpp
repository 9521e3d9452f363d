#pragma once

#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

struct NeighborOptions {
    Index n_neighbors = 10;
    ProgressCallback progress{};
};

/// Row i's neighbours, nearest first, are the `n_neighbors` entries from `i * n_neighbors` on.
struct Neighbors {
    Index n_neighbors = 0;
    std::vector<Index> rows;  ///< counting from 0
    std::vector<double> distances;
};

/// Each row's nearest other rows, by Euclidean distance. They are those that direct differences in float64 give, on
/// every device, and a tie goes to the earlier row.
LOWDIM_API Neighbors find_neighbors(const Device& device, const Samples& samples, const NeighborOptions& options = {});

}  // namespace lowdim
