// What the CPU's searches share.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "backend/neighbors.hpp"

namespace lowdim::cpu {

using backend::Neighbor;

/// The distance of backend/formulas/distance.hpp.
template <class A, class B>
LOWDIM_PORTABLE double squared_distance(const A* a, const B* b, Index columns, double gain) {
    constexpr int kLanes = backend::kDistanceLanes;
    if (columns <= backend::kMostColumnsInOrder) return backend::sum_squared_differences(a, b, columns, gain);
    std::array<double, kLanes> sums{};
    Index first = 0;
    for (; first + kLanes <= columns; first += kLanes) {
        for (int i = 0; i < kLanes; ++i) sums[i] += backend::squared_difference(a[first + i], b[first + i], gain);
    }
    for (int i = 0; i < columns - first; ++i) sums[i] += backend::squared_difference(a[first + i], b[first + i], gain);
#pragma GCC unroll 5
    for (int half = kLanes / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) sums[i] += sums[i + half];
    }
    return sums[0];
}

/// Puts the candidate in its place in a sorted list, if it is nearer than the last.
inline void offer(std::span<Neighbor> list, const Neighbor& candidate) {
    if (!(candidate < list.back())) return;
    std::size_t place = list.size() - 1;
    for (; place > 0 && candidate < list[place - 1]; --place) list[place] = list[place - 1];
    list[place] = candidate;
}

/// Each search holds what it has built from the points, which are a view that outlives it, as the frame does.
using TileSearch = std::function<std::vector<Neighbor>(const backend::NeighborTask& task)>;
TileSearch sketch_points(const Samples& points, const backend::Frame& frame, int threads);

/// A search of a k-d tree. It gives nothing if a trial shows that it would measure over `most_visits` points a query.
using TreeSearch =
    std::function<std::optional<std::vector<Neighbor>>(const backend::NeighborTask& task, double most_visits)>;
TreeSearch build_tree(const Samples& points, double gain);

/// The points in cells, for approximate searches.
class Cells {
public:
    struct Plan {
        Index probes;  ///< the cells that each query looks in
        double pairs_per_query;
    };

    virtual ~Cells() = default;

    /// The fewest probes that find this share of these queries' `exact` neighbours.
    virtual Plan plan_for(const Samples& queries, std::span<const Neighbor> exact, double recall) const = 0;
    virtual std::vector<Neighbor> find(const backend::NeighborTask& task, Index probes) const = 0;
};
std::shared_ptr<const Cells> sort_into_cells(const Samples& points, double gain, const backend::NeighborTask& task);

/// `PointIndex::solve`.
void solve_neighborhoods(const backend::LocalTask& task, const Samples& points, double gain);

}  // namespace lowdim::cpu
