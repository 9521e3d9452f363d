#pragma once

#include "lowdim/lle.hpp"
#include "methods/embedding/state.hpp"

namespace lowdim::methods {

inline constexpr double kLargestReg = 1e6;

struct LleState final : EmbeddingState {
    std::string_view kind() const override { return "lle"; }
    void truncate(Index keep) override;
    void exchange(Archive& archive) override;
    Matrix<double> place(const NeighborIndex& training, const NeighborIndex::Query& query,
                         std::span<const Neighbor> neighbors) const override;

    /// What is wrong with a row whose weights are not finite.
    std::string why_no_weights() const;

    LleVariant variant = LleVariant::standard;
    std::vector<double> eigenvalues;
    double reg = 0;
    double residual = 0;
};

}  // namespace lowdim::methods
