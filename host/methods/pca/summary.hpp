#pragma once

#include "lowdim/pca.hpp"
#include "methods/linear_map.hpp"

namespace lowdim::methods {

/// What a `Pca` holds beside its map.
struct PcaSummary {
    Index rows = 0;
    std::vector<double> explained_variance{};
    std::vector<double> explained_variance_ratio{};
    std::vector<double> singular_values{};
    double noise_variance = 0;
    bool standardized = false;
    bool whitened = false;
    PcaSolver solver = PcaSolver::covariance;
    std::optional<Convergence> convergence{};
    std::vector<std::string> warnings{};
};

/// `map` has no weights yet.
Pca make_pca(LinearMap map, Matrix<double> components, PcaSummary summary);

}  // namespace lowdim::methods
