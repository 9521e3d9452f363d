// What the methods on neighbours ask of a device. It is one of the groups of backend.hpp, whose rules hold here.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backend/distance.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::backend {

/// Where the points lie. It decides how fast a search is, and nothing about its result.
struct Frame {
    std::vector<double> centre;
    double gain = 1;  ///< a power of two, by which every difference is multiplied
};

/// The points and the queries are views of one precision, and finite.
struct NeighborTask {
    Samples points;
    std::optional<Samples> queries;  ///< without them, each point looks for the others
    const Frame& frame;
    Index count = 0;  ///< of neighbours
    std::function<void(double share_done)> report;

    Index query_rows() const { return queries.value_or(points).rows(); }

    /// Calls `function(points, queries)` with both as typed views.
    template <class Function>
    auto visit(const Function& function) const {
        return points.visit([&]<Real T>(const detail::Rows<T>& rows) {
            return function(rows.view, queries.value_or(points).visit([]<Real U>(const detail::Rows<U>& other) {
                if constexpr (std::same_as<T, U>) return other.view;
                return MatrixView<const T>();
            }));
        });
    }
};

class Neighborhoods {
public:
    virtual ~Neighborhoods() = default;

    /// `count` for each query, nearest first.
    virtual std::vector<Neighbor> find(const NeighborTask& task) = 0;

    /// For each query a row on the host: `solve_barycenter` over those neighbours.
    virtual Matrix<double> weigh(const NeighborTask& task, std::span<const Neighbor> neighbors, double reg) = 0;
};

}  // namespace lowdim::backend
