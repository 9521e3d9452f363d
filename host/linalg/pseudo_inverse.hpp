#pragma once

#include "backend/backend.hpp"

namespace lowdim::linalg {

/// The transpose of the pseudo-inverse, which has the shape of the matrix itself. Its rank may be anything.
Matrix<double> transposed_pseudo_inverse(Backend& backend, MatrixView<const double> matrix);

}  // namespace lowdim::linalg
