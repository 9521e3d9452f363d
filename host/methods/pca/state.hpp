#pragma once

#include "lowdim/pca.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

struct PcaState final : LinearState {
    std::string_view kind() const override { return "pca"; }
    Index n_components() const override { return components.rows(); }
    std::optional<backend::Weights> weights(Backend& backend, Direction direction) const override;
    void exchange(Archive& archive) override;

    Matrix<double> components;
    Index rows = 0;
    std::vector<double> explained_variance;
    std::vector<double> explained_variance_ratio;
    std::vector<double> singular_values;
    double noise_variance = 0;
    bool standardized = false;
    bool whitened = false;
    PcaSolver solver = PcaSolver::covariance;
    Convergence convergence;  ///< of `randomized`
};

}  // namespace lowdim::methods
