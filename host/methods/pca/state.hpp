#pragma once

#include "lowdim/pca.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

/// What PCA and truncated SVD share.
struct ComponentsState : LinearState {
    Index n_components() const override { return components.rows(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, Direction /*direction*/) const override {
        return {{components}};
    }
    void exchange(Archive& archive) override;

    std::optional<Convergence> convergence_if_any() const {
        return solver == PcaSolver::randomized ? std::optional(convergence) : std::nullopt;
    }

    Matrix<double> components;
    Index rows = 0;
    std::vector<double> explained_variance;
    std::vector<double> explained_variance_ratio;
    std::vector<double> singular_values;
    PcaSolver solver = PcaSolver::covariance;
    Convergence convergence;  ///< of `randomized`
};

struct PcaState final : ComponentsState {
    std::string_view kind() const override { return "pca"; }
    std::optional<backend::Weights> weights(Backend& backend, Direction direction) const override;
    void exchange(Archive& archive) override;

    double noise_variance = 0;
    bool standardized = false;
    bool whitened = false;
};

}  // namespace lowdim::methods
