#include "io/table/summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace lowdim::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadSummary, rows, incomplete_rows, missing_cells, means, warnings, notes)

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
    add_new(all.warnings, more.warnings);
    add_new(all.notes, more.notes);
    return all;
}

}  // namespace

ReadSummary pooled(Group& group, const ReadSummary& own) {
    return decoded(group.broadcast(group.reduce(encoded(own), [](std::string& lower, std::string_view higher) {
        lower = encoded(combined(decoded(lower), decoded(higher)));
    })));
}

}  // namespace lowdim::io
