#pragma once

#include "methods/gaps/model.hpp"

namespace lowdim::methods {

/// The least noise variance, as a share of its column's. The sums cannot tell less from 0.
inline constexpr double kLeastNoise = 1e-10;

struct FactorFit {
    GapModel model;
    double log_likelihood = 0;
    std::vector<double> residuals{};  ///< the variance that the factors leave in each column's cells
    bool converged = false;
};

struct EmOptions {
    /// If there are any, every column has the same noise in these units, as in probabilistic PCA. Otherwise each has
    /// its own, as in factor analysis.
    std::vector<double> units{};
    double tolerance = 1e-4;  ///< it ends once a sweep gains less log-likelihood than this for each parameter
    Index max_sweeps = 300;
};

/// The most likely model with as many factors as the `start` has.
FactorFit maximize_likelihood(const Cells& cells, GapModel start, const EmOptions& options);

}  // namespace lowdim::methods
