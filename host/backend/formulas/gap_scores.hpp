// A row's factors, given the cells that it has. A symmetric matrix is packed: its lower triangle, row by row.
//
// `at(place)` gives an entry, which is a `double` or a vector that holds one for each of several rows.
#pragma once

#include <cmath>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// The entries of a packed matrix, and so the place where this row of a larger one starts.
constexpr Index packed(Index order) { return order * (order + 1) / 2; }

/// The sweep operator (Goodnight, 1979). Once all the pivots of A are swept, [A b; bᵀ c] has become
/// [−A⁻¹ A⁻¹b; bᵀA⁻¹ c − bᵀA⁻¹b]. It takes `order` entries from `scratch` on.
template <class At>
LOWDIM_PORTABLE void sweep(const At& at, Index order, Index pivot, Index scratch) {
    const auto across = [pivot](Index i) { return i < pivot ? packed(pivot) + i : packed(i) + pivot; };
    const auto inverse = 1 / at(across(pivot));
    for (Index i = 0; i < order; ++i) at(scratch + i) = at(across(i));
    for (Index i = 0; i < order; ++i) {
        const auto ratio = at(scratch + i) * inverse;
        for (Index j = 0; j <= i; ++j) at(packed(i) + j) -= ratio * at(scratch + j);
    }
    for (Index i = 0; i < order; ++i) at(across(i)) = at(scratch + i) * inverse;
    at(across(pivot)) = -inverse;
}

/// Where a row's system keeps what. It starts as [G b; bᵀ 0], with G = I + WᵀW and b = Wᵀz over the row's cells.
struct GapSystem {
    constexpr Index scores() const { return packed(factors); }  ///< b, and then the factors t = G⁻¹b
    constexpr Index weight() const { return misfit() - 1; }
    constexpr Index misfit() const { return packed(factors + 1); }
    constexpr Index summed() const { return misfit() + 1; }
    constexpr Index size() const { return summed() + factors + 1; }

    /// Leaves t in place of b, and as the misfit log det G − bᵀt: −2 log-likelihood, less the row's own ‖z‖².
    template <class At, class AddLog>
    LOWDIM_PORTABLE void solve(const At& at, const AddLog& add_log) const {
        for (Index pivot = 0; pivot < factors; ++pivot) {
            add_log(at(misfit()), at(packed(pivot) + pivot));
            sweep(at, factors + 1, pivot, summed());
        }
        at(misfit()) += at(weight());
    }

    /// Then leaves, times the row's weight, the second moments of (t, 1). If it is `about_scores` those of t are its
    /// covariance G⁻¹ alone.
    template <class At, class Value>
    LOWDIM_PORTABLE void expect(const At& at, const Value& row_weight, bool about_scores) const {
        for (Index i = 0; i < factors; ++i) {
            const auto score = at(scores() + i) * (about_scores ? 0.0 : 1.0);
            for (Index j = 0; j <= i; ++j)
                at(packed(i) + j) = row_weight * (score * at(scores() + j) - at(packed(i) + j));
        }
        for (Index i = 0; i < factors; ++i) at(scores() + i) *= row_weight;
        at(weight()) = row_weight;
        at(misfit()) *= row_weight;
    }

    Index factors;
};

}  // namespace lowdim::backend
