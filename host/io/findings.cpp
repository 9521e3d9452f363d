#include "io/findings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace lowdim::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Findings, rows, incomplete_rows, missing_cells, means, id_columns, underflowed,
                                   warnings)

namespace {

std::string encoded(const Findings& findings) {
    std::string bytes;
    nlohmann::json::to_cbor(findings, bytes);
    return bytes;
}

Findings decoded(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

Findings combined(Findings all, const Findings& more) {
    for (std::size_t j = 0; j < all.means.size(); ++j) {
        const auto own = static_cast<double>(all.rows - all.missing_cells[j]);
        const auto other = static_cast<double>(more.rows - more.missing_cells.at(j));
        if (own == 0) all.means[j] = more.means.at(j);
        if (other > 0) all.means[j] += (more.means.at(j) - all.means[j]) * other / (own + other);
    }
    for (std::size_t j = 0; j < all.missing_cells.size(); ++j) all.missing_cells[j] += more.missing_cells.at(j);
    if (all.rows == 0) all.id_columns = more.id_columns;
    std::erase_if(all.id_columns,
                  [&](Index j) { return more.rows > 0 && !std::ranges::binary_search(more.id_columns, j); });
    all.rows += more.rows;
    all.incomplete_rows += more.incomplete_rows;
    all.underflowed |= more.underflowed;
    for (const std::string& warning : more.warnings) {
        if (std::ranges::count(all.warnings, warning) == 0) all.warnings.push_back(warning);
    }
    return all;
}

}  // namespace

Findings pooled(Group& group, const Findings& own) {
    return decoded(group.broadcast(group.reduce(encoded(own), [](std::string& lower, std::string_view higher) {
        lower = encoded(combined(decoded(lower), decoded(higher)));
    })));
}

}  // namespace lowdim::io
