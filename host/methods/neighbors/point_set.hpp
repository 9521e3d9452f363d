#pragma once

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::methods {

using backend::Neighbor;

/// Each of `rows` can have this many others as its neighbours. `described` is "5 rows", or the like.
void check_neighbor_count(Index n_neighbors, Index rows, std::string_view described);

/// Points among which neighbours are sought, held where the device reads them fastest.
///
/// Queries are a finite view in the points' precision. Without them, each point is a query and leaves itself out.
class PointSet {
public:
    /// Throws `DataError` on a value that is not finite.
    PointSet(backend::Backend& backend, const Samples& points, ProgressCallback progress);

    /// `count` for each query, nearest first.
    std::vector<Neighbor> nearest(Index count, const std::optional<Samples>& queries = {}) const;

    /// For each query, the weights that rebuild it from these neighbours: see `solve_barycenter`.
    Matrix<double> weights(std::span<const Neighbor> neighbors, double reg,
                           const std::optional<Samples>& queries = {}) const;

    /// In the points' own units, which a `Neighbor`'s are not.
    double distance(const Neighbor& neighbor) const;

private:
    backend::NeighborTask task(std::string_view stage, Index count, const std::optional<Samples>& queries) const;

    backend::Backend& backend_;
    ProgressCallback progress_;
    backend::HeldSamples held_;
    backend::Frame frame_;
};

}  // namespace lowdim::methods
