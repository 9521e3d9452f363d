#include <cmath>

#include "core/wording.hpp"
#include "io/table/side_columns.hpp"

namespace lowdim::io {

void read_weights(Table& table, Index rows, std::size_t place, const std::function<Notation(Index)>& notation_of) {
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < rows; ++i) {
        const RowTag& tag = next();
        const Notation notation = notation_of(tag.input_row - 1);
        const std::string& cell = tag.cells[place];
        const double weight = notation.is_missing(cell) ? NAN : notation.number(cell).value_or(NAN);
        if (weight < 0 || !std::isfinite(weight))
            throw RowError(
                tag.input_row - 1,
                fmt::format("has the weight {}, but `weights` must be numbers, and not negative", in_quotes(cell)));
        table.weights.push_back(weight);
    }
}

// Each mean is a running one, so that a constant column's is exact.
void weigh_fill_values(Table& table, const Samples& with_gaps, Group& group) {
    std::vector<double> means(with_gaps.columns());
    std::vector<double> totals(with_gaps.columns());
    for_each_block<double>(with_gaps, 1 + (1 << 16) / with_gaps.columns(),
                           [&](MatrixView<const double> block, Index first) {
                               for (Index i = 0; i < block.rows; ++i) {
                                   const double weight = table.weights[first + i];
                                   for (Index j = 0; j < block.columns && weight > 0; ++j) {
                                       if (std::isnan(block(i, j))) continue;
                                       totals[j] += weight;
                                       means[j] += (block(i, j) - means[j]) * (weight / totals[j]);
                                   }
                               }
                           });
    const std::vector<double> all = group.sum(totals);
    for (std::size_t j = 0; j < all.size(); ++j)
        means[j] = totals[j] > 0 ? (means[j] - table.fill_values[j]) * (totals[j] / all[j]) : 0;
    std::ranges::transform(table.fill_values, group.sum(means), table.fill_values.begin(), std::plus());
}

}  // namespace lowdim::io
