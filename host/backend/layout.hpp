// UMAP's stochastic gradient descent.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "backend/formulas/layout.hpp"

namespace lowdim::backend {

/// Point i has the edges from `starts[i]` to `starts[i + 1]`, and at least one.
struct LayoutGraph {
    std::vector<Index> starts;
    std::vector<LayoutEdge> edges;

    Index points() const { return std::ssize(starts) - 1; }
    std::span<const LayoutEdge> edges_of(Index point) const {
        return std::span(edges).subspan(starts[point], starts[point + 1] - starts[point]);
    }
};

/// Its matrices are on the host, with no padding.
struct LayoutTask {
    const LayoutGraph& graph;
    LayoutRule rule;
    MatrixView<float> positions;
    std::optional<MatrixView<const float>> fixed;  ///< the points that the edges lead to, if those are other ones
    std::function<void(double share_done)> report;
};

class Layouts {
public:
    virtual ~Layouts() = default;

    /// Moves the positions through all the epochs.
    virtual void lay_out(const LayoutTask& task) = 0;
};

}  // namespace lowdim::backend
