#pragma once

#include "lowdim/pca/meaning.hpp"
#include "methods/dimension/screen.hpp"
#include "methods/pca/problem.hpp"
#include "methods/pca/state.hpp"

namespace lowdim::methods::pca {

struct Solution {
    Axes axes;  ///< of Z: all that it has, unless they are `partial`
    PcaSolver solver;
    std::optional<Convergence> convergence{};
    bool converged = true;
    bool accurate = true;  ///< whether its rounding leaves every wanted variance within 0.1%
};

/// Solves by `svd` if the options say so, and else by `covariance`, which turns to float64 and then to `svd` where it
/// must and can.
Solution solve_exactly(Problem& problem, const PcaOptions& options);

/// The options keep a count. If the fit goes `through_gram`, it forms that once, and iterates on it and not on the
/// rows.
Solution solve_randomized(Problem& problem, const PcaOptions& options, bool through_gram);

/// Where the variance that the first `count` axes leave is to come from, since it may be too small to tell from their
/// sum.
enum class Remainder {
    from_sum,
    from_rows,  ///< a sweep measures how far they lie from the axes
    from_axes,  ///< all the others must be right too
};
Remainder remainder_of(const Problem& problem, const Axes& axes, Index count);

/// The vectors that `randomized` iterates on at once.
constexpr Index block_size(Index count) { return count + 10; }

/// Turns a fit with `Auto` into one with a count, of the rows without the far ones and with rare columns at their
/// means. Every rank calls it, and rank 0 gets the result.
std::shared_ptr<PcaState> fit_with_auto_count(Screened screened, PcaOptions options);

/// Chooses a solver, and fits. The options keep anything but `Auto`.
std::shared_ptr<PcaState> solve(Operator& rows, const PcaOptions& options);

/// `solve` for rows that may have weights, or scatter that is `hidden`. Every rank calls it, and rank 0 gets the
/// result.
std::shared_ptr<PcaState> solve_together(const SharedRows& rows, const PcaOptions& options,
                                         const HiddenScatter* hidden = nullptr);

/// `PcaState::residual_shape`, from the axes if they are all there. If not, and it `must_know`, it takes three sweeps.
std::vector<double> residual_shape(const Problem& problem, const Axes& axes, MatrixView<const double> components,
                                   double variance_left, bool must_know);

void rotate_by_varimax(Backend& backend, PcaState& pca, const ProgressCallback& progress);

/// The model that a solution gives.
std::shared_ptr<PcaState> assemble(const Problem& problem, const Solution& solution, const PcaOptions& options);

}  // namespace lowdim::methods::pca
