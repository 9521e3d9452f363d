#pragma once

#include "lowdim/neighbors/umap.hpp"
#include "methods/embedding/state.hpp"

namespace lowdim::methods {

struct UmapState final : EmbeddingState {
    std::string_view kind() const override { return "umap"; }
    void exchange(Archive& archive) override;
    Matrix<double> place(const NeighborIndex& training, const NeighborIndex::Query& query,
                         std::span<const Neighbor> neighbors) const override;

    /// The fit's rule.
    backend::LayoutRule rule(Backend& backend) const;

    UmapOptions options;
    double a = 0;  ///< points at a distance d are as alike as 1 / (1 + a d²ᵇ)
    double b = 0;
    Index pieces = 1;
};

/// `Layouts::lay_out`, as a stage that reports.
void lay_out(Backend& backend, const backend::LayoutGraph& graph, const backend::LayoutRule& rule,
             Matrix<float>& positions, std::optional<MatrixView<const float>> fixed, const ProgressCallback& progress);

}  // namespace lowdim::methods
