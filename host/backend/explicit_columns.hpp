#pragma once

#include "backend/backend.hpp"
#include "core/sparse/rows.hpp"

namespace lowdim::backend {

/// Products centre sparse rows implicitly, as Z·V = X·(D⁻¹V) − 1(μᵀD⁻¹V). The two terms cancel in a column whose mean
/// is large beside its deviation, and overflow in one of an extreme unit. Such columns are scaled as the rows go by.
/// One with a large mean has few zeros, so filling those in costs little.
class ExplicitColumns {
public:
    /// How many of the largest deviations a mean may be, in a product that is linear in it.
    static constexpr double kHarmlessMean = 32;

    /// Once it is scaled, a column's mean may be so large, or so many times its own deviation if those are given. The
    /// scaling must outlive it.
    ExplicitColumns(const Scaling& scaling, double largest_mean, std::span<const double> deviations = {});

    /// These rows after this scaling are the given ones after theirs. Any values that change are rounded to
    /// `precision`, or to a higher one of the rows' own.
    Samples rows(Backend& backend, const Samples& sparse, Dtype precision) const;
    const Scaling& scaling() const { return applied_ ? left_ : given_; }

private:
    const Scaling& given_;
    Scaling left_;
    std::shared_ptr<const Scaling> applied_;  ///< null if there is nothing to do
    std::vector<SparseColumn> filled_;
};

}  // namespace lowdim::backend
