#include "lowdim/neighbors.hpp"
#include "methods/checks.hpp"
#include "methods/neighbors/point_set.hpp"

namespace lowdim {

Neighbors find_neighbors(const Device& device, const Samples& samples, const NeighborOptions& options) {
    methods::require(options.n_neighbors >= 1, "n_neighbors", options.n_neighbors, "at least 1");
    methods::check_samples(device.backend(), samples);
    methods::check_neighbor_count(options.n_neighbors, samples.rows(), fmt::format("{} rows", samples.rows()));

    const methods::PointSet points(device.backend(), samples, options.progress);
    const std::vector<methods::Neighbor> found = points.nearest(options.n_neighbors);
    Neighbors neighbors{options.n_neighbors, std::vector<Index>(found.size()), std::vector<double>(found.size())};
    for (std::size_t i = 0; i < found.size(); ++i) {
        neighbors.rows[i] = found[i].row;
        neighbors.distances[i] = points.distance(found[i]);
    }
    return neighbors;
}

}  // namespace lowdim
