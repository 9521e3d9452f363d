#pragma once

#include "backend/backend.hpp"

namespace lowdim::methods {

/// The transpose of the pseudo-inverse, which has the shape of the matrix itself. Its rank may be anything.
Matrix<double> transposed_pseudo_inverse(backend::Backend& backend, MatrixView<const double> matrix);

}  // namespace lowdim::methods
