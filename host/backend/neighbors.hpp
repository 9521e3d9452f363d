// The exact search for neighbours.
#pragma once

#include <functional>
#include <optional>

#include "backend/formulas/distance.hpp"
#include "lowdim/samples.hpp"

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
};

/// Points, with what a search has built from them and keeps for the next.
class PointIndex {
public:
    virtual ~PointIndex() = default;

    /// `count` for each query, nearest first.
    virtual std::vector<Neighbor> find(const NeighborTask& task) const = 0;

    /// The weights of each query's neighbours by `solve_barycenter`, as a row on the host.
    virtual Matrix<double> weigh(const NeighborTask& task, std::span<const Neighbor> neighbors, double reg) const = 0;
};

class Neighborhoods {
public:
    virtual ~Neighborhoods() = default;

    /// The points are a finite view of `float` or `double`, and outlive the result.
    virtual std::unique_ptr<PointIndex> index(const Samples& points, const Frame& frame) = 0;
};

}  // namespace lowdim::backend
