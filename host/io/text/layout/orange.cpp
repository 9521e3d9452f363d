#include "io/text/layout/orange.hpp"

#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

bool lists_values(const std::string& type) { return type.find(' ') != std::string::npos; }

}  // namespace

bool is_orange_types(const Record& record) {
    const auto is_type = [](const std::string& cell) {
        return cell.empty() || lists_values(cell) || is_among(cell, "continuous c discrete d string s text time t");
    };
    const auto is_continuous = [](const std::string& cell) { return cell == "continuous" || cell == "c"; };
    return std::ranges::all_of(record.cells, is_type) && std::ranges::any_of(record.cells, is_continuous);
}

std::span<const Record> orange_lines(std::span<const Record> below) {
    const auto is_role = [](const std::string& cell) {
        return cell.empty() || is_among(cell, "class c meta m ignore i weight w");
    };
    if (below.empty() || !is_orange_types(below.front())) return {};
    return below.first(below.size() > 1 && std::ranges::all_of(below[1].cells, is_role) ? 2 : 1);
}

void mark_declared_columns(std::span<const Record> lines, const std::vector<std::string>& names,
                           std::vector<ColumnKind>& kinds) {
    for (std::size_t j = 0; j < names.size(); ++j) {
        const auto cell = [&](std::size_t line) {
            return line < lines.size() && j < lines[line].cells.size() ? lines[line].cells[j] : "";
        };
        const bool is_category =
            !lines.empty() && (lists_values(cell(0)) || is_among(cell(0), "discrete d string s text"));
        const std::size_t flags = names[j].find('#') + 1;
        const bool is_flagged =
            flags > 0 && is_among(names[j].substr(0, flags), "D# S# c# m# i# cC# cD# mC# mD# mS# iC# iD#");
        if (is_category || is_flagged || !cell(1).empty()) kinds[j] = ColumnKind::declared;
    }
}

}  // namespace lowdim::io
