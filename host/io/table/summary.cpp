#include "io/table/summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/wording.hpp"

namespace lowdim::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadSummary, rows, incomplete_rows, dropped_rows, missing_cells, means, warnings,
                                   notes)

namespace {

std::string encoded(const ReadSummary& summary) {
    std::string bytes;
    nlohmann::json::to_cbor(summary, bytes);
    return bytes;
}

ReadSummary decoded(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

void add_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
    for (const std::string& message : more) {
        if (std::ranges::count(all, message) == 0) all.push_back(message);
    }
}

ReadSummary combined(ReadSummary all, const ReadSummary& more) {
    for (std::size_t j = 0; j < all.means.size(); ++j) {
        const auto own = static_cast<double>(all.rows - all.missing_cells[j]);
        const auto other = static_cast<double>(more.rows - more.missing_cells.at(j));
        if (own == 0) all.means[j] = more.means.at(j);
        if (other > 0) all.means[j] += (more.means.at(j) - all.means[j]) * other / (own + other);
    }
    for (std::size_t j = 0; j < all.missing_cells.size(); ++j) all.missing_cells[j] += more.missing_cells.at(j);
    all.rows += more.rows;
    all.incomplete_rows += more.incomplete_rows;
    all.dropped_rows += more.dropped_rows;
    add_new(all.warnings, more.warnings);
    add_new(all.notes, more.notes);
    return all;
}

}  // namespace

void account_for_missing(const ReadSummary& all, Missing missing, const std::function<std::string(Index)>& describe,
                         Table& table) {
    const std::vector<Index>& cells = all.missing_cells;
    table.missing_cells = std::reduce(cells.begin(), cells.end());
    table.incomplete_rows = all.incomplete_rows;
    if (cells.empty()) return;
    const auto worst = std::ranges::max_element(cells);
    const std::string worst_name = describe(worst - cells.begin());
    if (all.rows == 0 && missing == Missing::fit) refuse<DataError>("min_cells", "leaves no row");
    const bool own_means = missing == Missing::mean && table.fill_values.empty();
    if (all.rows == 0 || (own_means && *worst == all.rows))
        fail<DataError>("every row has a missing value, and column {} has {}; leave it out with `drop`", worst_name,
                        *worst);
    if (own_means) table.fill_values = all.means;
    const Index before = all.rows + all.dropped_rows;
    if (all.dropped_rows > 0 && missing == Missing::fit)
        table.warnings.push_back(fmt::format("dropped {} of {}, with fewer cells than `min_cells`",
                                             counted(all.dropped_rows, "row"), before));
    if (table.missing_cells == 0) return;
    const std::string found =
        fmt::format("{} (most in column {})", counted(table.missing_cells, "missing cell"), worst_name);
    const std::string rows = counted(table.incomplete_rows, "row");
    if (missing == Missing::drop)
        return table.warnings.push_back(fmt::format("dropped {} of {}, with {}", rows, before, found));
    table.warnings.push_back(missing == Missing::fit
                                 ? fmt::format("used the cells that are there, beside {} in {}", found, rows)
                                 : fmt::format("filled {} in {} with {}", found, rows,
                                               own_means ? "the columns' means" : "the means of the fit"));
}

Missing choose_missing(const ReadOptions& options, Table& table) {
    const bool can_fill = options.expected && !options.expected->fill_values.empty();
    const Missing missing = options.missing.value_or(can_fill ? Missing::mean : Missing::error);
    if (can_fill && missing == Missing::mean) table.fill_values = options.expected->fill_values;
    if (options.min_cells && missing != Missing::fit) refuse("min_cells", "has no effect without `missing=fit`");
    return missing;
}

ReadSummary pooled(Group& group, const ReadSummary& own) {
    return decoded(group.broadcast(group.reduce(encoded(own), [](std::string& lower, std::string_view higher) {
        lower = encoded(combined(decoded(lower), decoded(higher)));
    })));
}

}  // namespace lowdim::io
