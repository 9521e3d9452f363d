#pragma once

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::graph {

using backend::FoundNeighbors;
using backend::LocalProblem;
using backend::Neighbor;

/// Throws `DataError` unless each of `rows` can have this many others as its neighbours. `described` is "5 rows", or
/// the like.
void check_neighbor_count(Index n_neighbors, Index rows, std::string_view described);

/// The size of a search, for `choose_device`.
double search_operations(Index queries, Index points, Index columns);

/// Rows on the host that were finite before some conversion. Throws `RowError` for one that has overflowed.
Samples within_reach(Backend& backend, AnyMatrix converted);

/// Finite rows as a view in this precision. Throws `RowError` for one that overflows it.
Samples rounded_to(Dtype dtype, Backend& backend, const Samples& rows);

/// Points among which neighbours are sought, with what a device builds to find them. It serves any number of searches,
/// on that device or, if that is a CPU, on any CPU.
class NeighborIndex {
public:
    struct Query {
        Backend& backend;
        Index count;                    ///< of neighbours
        std::optional<Samples> rows{};  ///< which are finite; by default each point, which leaves itself out
        ProgressCallback progress{};
        Search search = Search::exact;
    };

    /// Throws `DataError` on a value that is not finite. It may keep a view of the points.
    NeighborIndex(Backend& backend, const Samples& points, Metric metric = Metric::euclidean);

    /// Throws `RowError` for a row whose distances overflow.
    FoundNeighbors nearest(const Query& query) const;

    /// For each row, the result of the problem of those neighbours.
    Matrix<double> solve(const Query& query, std::span<const Neighbor> neighbors, const LocalProblem& problem) const;

    /// A Euclidean or a cosine distance, which a `Neighbor`'s is not.
    double distance(const Neighbor& neighbor) const;

private:
    backend::NeighborTask task(std::string_view stage, const Query& query) const;

    Metric metric_;
    Samples points_;
    backend::Frame frame_;
    std::unique_ptr<backend::PointIndex> index_;
};

}  // namespace lowdim::graph
