#include "backend/samples.hpp"
#include "graph/neighbor_index.hpp"
#include "lowdim/neighbors.hpp"

namespace lowdim {

Neighbors find_neighbors(const Device& device, const Samples& samples, const NeighborOptions& options) {
    require(options.n_neighbors >= 1, "n_neighbors", options.n_neighbors, "at least 1");
    check_samples(backend_of(device), samples);
    graph::check_neighbor_count(options.n_neighbors, samples.rows(), fmt::format("{} rows", samples.rows()));

    const graph::NeighborIndex points(backend_of(device), samples);
    const std::vector<graph::Neighbor> found =
        points.nearest({backend_of(device), options.n_neighbors, {}, options.progress});
    Neighbors neighbors{options.n_neighbors, std::vector<Index>(found.size()), std::vector<double>(found.size())};
    for (std::size_t i = 0; i < found.size(); ++i) {
        neighbors.rows[i] = found[i].row;
        neighbors.distances[i] = points.distance(found[i]);
    }
    return neighbors;
}

}  // namespace lowdim
