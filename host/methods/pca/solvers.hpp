#pragma once

#include "methods/pca/problem.hpp"

namespace lowdim::methods::pca {

struct Solution {
    Axes axes;  ///< of Z: all that it has, or for `randomized` the first
    PcaSolver solver;
    std::optional<Convergence> convergence{};
    bool converged = true;
    std::optional<Index> lost_from{};  ///< the first wanted axis that the solver's own rounding may hide
};

/// By `svd` if the options say so, and else by `covariance`, which `automatic` may leave for `svd`.
Solution solve_exactly(Problem& problem, const PcaOptions& options);

/// The options keep a count. If the fit goes `through_core`, it forms that once, and iterates on it and not on the
/// rows.
Solution solve_randomized(Problem& problem, const PcaOptions& options, bool through_core);

/// The vectors that `randomized` iterates on at once.
constexpr Index block_size(Index count) { return count + 10; }

/// The model that a solution gives.
Pca assemble(const Problem& problem, const Solution& solution, const PcaOptions& options);

}  // namespace lowdim::methods::pca
