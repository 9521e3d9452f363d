#include "backend/explicit_columns.hpp"

#include <cmath>

namespace lowdim::backend {

ExplicitColumns::ExplicitColumns(const Scaling& scaling, const std::function<double(Index)>& largest_mean)
    : left_(scaling) {
    const auto is_extreme = [](double factor) { return factor != 0 && !(factor > 0x1p-40 && factor < 0x1p40); };
    Scaling applied;
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        const ColumnScale& own = scaling[j];
        const bool is_filled = std::abs(own.shift()) > largest_mean(j);
        if (!is_filled && !is_extreme(own.factor()) && own.prescale == 1) continue;
        applied.resize(scaling.size());
        applied[j] = is_filled ? own : ColumnScale{.prescale = own.prescale, .gain = own.gain};
        left_[j] = {.origin = is_filled ? 0 : own.shift()};
        if (is_filled) filled_.push_back(static_cast<SparseColumn>(j));
    }
    if (!applied.empty()) applied_ = std::make_shared<const Scaling>(std::move(applied));
}

Samples ExplicitColumns::rows(Backend& backend, const Samples& sparse, Dtype precision) const {
    if (!applied_) return sparse;
    SparseFacts facts = facts_of(sparse);
    facts.dtype = std::max(sparse.dtype(), precision);
    return rewritten(
        backend.sparse_on_host(sparse), facts, [applied = applied_, filled = filled_](Index, SparseRow& row) {
            const Index stored = row.size();
            for (const SparseColumn j : filled) {
                if (!std::binary_search(row.columns.begin(), row.columns.begin() + stored, j)) row.add(j, 0);
            }
            row.canonicalize();
            for (Index at = 0; at < row.size(); ++at) {
                const auto& [prescale, origin, offset, gain] = (*applied)[row.columns[at]];
                row.values[at] = scaled<Direction::forward>(row.values[at], prescale, origin, offset, gain);
            }
        });
}

}  // namespace lowdim::backend
