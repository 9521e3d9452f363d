#include "methods/pca/cost.hpp"

#include <fmt/format.h>

#include <cmath>

#include "methods/pca/solvers.hpp"

namespace lowdim::methods::pca {
namespace {

/// The eigensolver is bound by memory, and takes as long as this many times side³ operations.
double eigensolver_cost(double side) { return 20 * side * side * side; }

/// The core, the copy that is reduced, the eigenvectors, their workspace, and the sums that the core is made from. An
/// SVD takes as much again.
double core_bytes(Index side) { return 10 * sizeof(double) * std::pow(side, 2); }

}  // namespace

double exact_cost(Index rows, Index columns) {
    const auto side = static_cast<double>(std::min(rows, columns));
    return static_cast<double>(rows) * static_cast<double>(columns) * side + eigensolver_cost(side);
}

// The two products, then keeping the basis orthogonal, then its eigenproblem.
double sweep_cost(Index rows, Index columns, Index count) {
    const auto block = static_cast<double>(block_size(count));
    return static_cast<double>(columns) * block * (4 * static_cast<double>(rows) + 100 * block) +
           eigensolver_cost(4 * block);
}

bool core_fits(const backend::Backend& backend, Index side) {
    constexpr Index kLargestSide = 46'000;  // LAPACK counts its workspace in 32 bits
    const std::size_t memory = std::min(backend::host_memory_bytes(), backend.info.memory_bytes);
    return side <= kLargestSide && core_bytes(side) <= static_cast<double>(memory);
}

std::string core_too_large(Index side) {
    return fmt::format(
        "an exact fit must hold and decompose a matrix of {0} × {0}, which takes up to {1:.3g} GB and is too large "
        "here; fit all the rows at once with `solver` randomized, and a count to `keep`",
        side, core_bytes(side) / 1e9);
}

}  // namespace lowdim::methods::pca
