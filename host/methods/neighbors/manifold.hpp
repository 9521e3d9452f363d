#pragma once

#include "backend/backend.hpp"
#include "lowdim/manifold.hpp"

namespace lowdim::methods {

/// For finite samples. `scaling` stands in for `options.standardize`.
ManifoldDimension manifold_dimension(backend::Backend& backend, const Samples& samples, const backend::Scaling& scaling,
                                     const ManifoldOptions& options);

}  // namespace lowdim::methods
