// The search for Euclidean neighbours, and the small problem of each neighbourhood.
#pragma once

#include <functional>
#include <optional>

#include "backend/formulas/distance.hpp"
#include "backend/formulas/local_problem.hpp"
#include "lowdim/neighbors.hpp"

namespace lowdim::backend {

/// Where the points lie. It decides how fast a search is, and nothing about its result.
struct Frame {
    std::vector<double> centre;
    double gain = 1;  ///< a power of two, by which every difference is multiplied
};

struct NeighborTask {
    Samples queries;  ///< a finite view in the points' precision
    bool are_points;  ///< whether they are the points themselves, each of which then leaves itself out
    Index count;      ///< of neighbours
    int threads;      ///< of the CPU, whose indexes serve all its devices
    std::function<void(double share_done)> report;
    Search search = Search::exact;  ///< which a device may always answer exactly
};

struct FoundNeighbors {
    std::vector<Neighbor> lists;     ///< `count` for each query, nearest first
    std::optional<double> recall{};  ///< set if they are approximate
};

/// Shortens lists of `count + 1` to `count`, leaving out of each the row `own(list)`, or else its last.
void leave_out_own(std::vector<Neighbor>& lists, Index count, const auto& own) {
    const Index queries = std::ssize(lists) / (count + 1);
    for (Index query = 0; query < queries; ++query) {
        for (Index k = 0, from = query * (count + 1); k < count; ++k, ++from) {
            if (lists[from].row == own(query)) ++from;
            lists[query * count + k] = lists[from];
        }
    }
    lists.resize(queries * count);
}

struct LocalTask {
    NeighborTask search;
    std::span<const Neighbor> neighbors;
    LocalProblem problem;
    MatrixView<double> out;  ///< on the host, with each query's result as one row
};

/// Points, with what a search has built from them and keeps for the next.
class PointIndex {
public:
    virtual ~PointIndex() = default;

    virtual FoundNeighbors find(const NeighborTask& task) const = 0;

    /// `solve_local` for each query.
    virtual void solve(const LocalTask& task) const = 0;
};

class Neighborhoods {
public:
    virtual ~Neighborhoods() = default;

    /// The points are a finite view of `float` or `double`, and outlive the result.
    virtual std::unique_ptr<PointIndex> index(const Samples& points, const Frame& frame) = 0;
};

}  // namespace lowdim::backend
