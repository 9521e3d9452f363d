#pragma once

#include "lowdim/lle.hpp"
#include "methods/lle/residual_matrix.hpp"

namespace lowdim::methods {

struct BottomEigenpairs {
    std::vector<double> values;  ///< smallest first
    Matrix<double> vectors;      ///< one per row, with any signs
    double residual = 0;
};

/// The `keep` smallest eigenpairs of AᵀA after the constant vector, which A takes to 0.
BottomEigenpairs bottom_eigenpairs(backend::HostBackend& cpu, const ResidualMatrix& a, const LleOptions& options);

}  // namespace lowdim::methods
