#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "lowdim/lle.hpp"
#include "methods/linear_map.hpp"

namespace lowdim::methods {

inline constexpr double kLargestReg = 1e6;

struct LleState {
    std::optional<LinearMap> scaling;  ///< if it is set, `points` holds z-scores, in float64
    AnyMatrix points;                  ///< the distinct training rows
    Dtype dtype = Dtype::f64;          ///< that the training rows came in
    std::vector<Index> row_of_point;
    Matrix<double> embedding;  ///< of all the training rows
    std::vector<double> eigenvalues;
    Index n_neighbors = 0;
    double reg = 0;
    double residual = 0;
    std::vector<std::string> warnings;
    Screening screening;
};

/// The samples in float64 on the host, after the scaling if there is one.
Matrix<double> widened(backend::Backend& backend, const Samples& samples, const std::optional<LinearMap>& scaling);

/// Throws unless the weights of this row (counting from 0) could be solved for.
void check_weights(std::span<const double> weights, Index row, double reg);

}  // namespace lowdim::methods
