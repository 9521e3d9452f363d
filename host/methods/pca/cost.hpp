// What the solvers take in time and memory.
#pragma once

#include <string>

#include "backend/backend.hpp"

namespace lowdim::methods::pca {

/// In operations, at the rate of a large matrix product.
double exact_cost(Index rows, Index columns);
double sweep_cost(Index rows, Index columns, Index count);

/// Whether the host and the device can hold a core of `side` × `side`, and decompose it.
bool core_fits(const backend::Backend& backend, Index side);

/// Says that they cannot, and what to do instead.
std::string core_too_large(Index side);

}  // namespace lowdim::methods::pca
