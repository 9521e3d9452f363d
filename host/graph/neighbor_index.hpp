#pragma once

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::graph {

using backend::Neighbor;

/// Throws `DataError` unless each of `rows` can have this many others as its neighbours. `described` is "5 rows", or
/// the like.
void check_neighbor_count(Index n_neighbors, Index rows, std::string_view described);

/// The size of a search, for `choose_device`.
double search_operations(Index queries, Index points, Index columns);

/// Points among which neighbours are sought, with what a device builds to find them. It serves any number of searches,
/// on that device or, if that is a CPU, on any CPU.
class NeighborIndex {
public:
    struct Query {
        Backend& backend;
        Index count;  ///< of neighbours
        std::optional<Samples>
            rows{};  ///< a finite view in the points' precision; by default each point, which leaves itself out
        ProgressCallback progress{};
    };

    /// Throws `DataError` on a value that is not finite. Points that are no view of their precision are copied.
    NeighborIndex(Backend& backend, const Samples& points);

    /// The neighbours of each row, nearest first.
    std::vector<Neighbor> nearest(const Query& query) const;

    /// For each row, the weights that rebuild it from those neighbours: see `solve_barycenter`.
    Matrix<double> weights(const Query& query, std::span<const Neighbor> neighbors, double reg) const;

    /// A distance in the points' own units, which a `Neighbor`'s are not.
    double distance(const Neighbor& neighbor) const;

private:
    backend::NeighborTask task(std::string_view stage, const Query& query) const;

    Samples points_;
    backend::Frame frame_;
    std::unique_ptr<backend::PointIndex> index_;
};

}  // namespace lowdim::graph
