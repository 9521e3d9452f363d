#include "backend/explicit_columns.hpp"

#include <cmath>

namespace lowdim::backend {

ExplicitColumns::ExplicitColumns(const Scaling& scaling, double largest_mean, std::span<const double> deviations)
    : given_(scaling) {
    const auto is_filled = [&](Index j) {
        return std::abs(scaling[j].shift()) > largest_mean * (deviations.empty() ? 1 : deviations[j]);
    };
    // Zero and other factors come in no order, so they are told apart with no branch.
    const auto is_extreme = [](double factor) { return factor * (factor - 0x1p-40) < 0 || factor > 0x1p40; };
    Scaling applied;
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        const ColumnScale& own = scaling[j];
        if (!is_filled(j) && !is_extreme(own.factor()) && own.prescale == 1) continue;
        if (applied.empty()) left_ = scaling;
        applied.resize(scaling.size());
        applied[j] = is_filled(j) ? own : ColumnScale{.prescale = own.prescale, .gain = own.gain};
        left_[j] = {.origin = is_filled(j) ? 0 : own.shift()};
        if (is_filled(j)) filled_.push_back(static_cast<SparseColumn>(j));
    }
    if (!applied.empty()) applied_ = std::make_shared<const Scaling>(std::move(applied));
}

Samples ExplicitColumns::rows(Backend& backend, const Samples& sparse, Dtype precision) const {
    if (!applied_) return sparse;
    SparseFacts facts = facts_of(sparse);
    facts.dtype = std::max(sparse.dtype(), precision);
    return rewritten(
        backend.sparse_on_host(sparse), facts, [applied = applied_, filled = filled_](Index, SparseRow& row) {
            for (const SparseColumn j : filled) {
                const auto place = std::ranges::lower_bound(row.columns, j);
                if (place != row.columns.end() && *place == j) continue;
                row.values.insert(row.values.begin() + (place - row.columns.begin()), 0);
                row.columns.insert(place, j);
            }
            for (Index at = 0; at < row.size(); ++at) {
                const auto& [prescale, origin, offset, gain] = (*applied)[row.columns[at]];
                row.values[at] = scaled<Direction::forward>(row.values[at], prescale, origin, offset, gain);
            }
        });
}

}  // namespace lowdim::backend
