#include "io/remarks.hpp"

#include "io/words.hpp"

namespace lowdim::io {

bool is_marked(std::string_view text) {
    return (text.find_first_of("#!%*`~") == 0 || text.starts_with("//")) && !looks_numeric(text) && text != "#N/A" &&
           !(text.starts_with("####") && text.find_first_not_of('#') == std::string_view::npos && text.size() < 20);
}

bool is_comment(std::string_view text) {
    const bool marks_line = text.size() == 1 || (text.size() > 1 && (text[1] == ' ' || text[1] == text[0]));
    return is_marked(text) && (marks_line || text.front() == '!');
}

bool is_prose(std::string_view text) {
    const std::size_t words = pieces_of(text, " ").size();
    return is_comment(text) || words >= 5 || text.find(": ") != std::string_view::npos || text.ends_with(':') ||
           (words >= 3 && text.ends_with('.')) || (text.starts_with('(') && text.ends_with(')') && words > 1);
}

bool is_remark(const Record& record, std::span<const ColumnKind> kinds, const Notation& notation) {
    const std::string& first = record.cells.front();
    if (is_comment(first)) return true;
    Index values = 0;  // in the places of numbers, and beyond the last column
    Index words = 0;
    for (Index j = 0; j < record.width; ++j) {
        const std::string& cell = record.cells[j];
        if (cell.empty() || (j < std::ssize(kinds) && !holds_numbers(kinds[j]))) continue;
        ++(looks_numeric(cell) || notation.is_missing(cell) ? values : words);
    }
    const bool has_row_shape = std::ssize(record.cells) >= std::ssize(kinds) && record.width <= std::ssize(kinds);
    if (values >= std::ranges::count_if(kinds, holds_numbers)) return false;
    if (is_prose(first)) return values < 2;
    if (values > 0) return !has_row_shape && words >= values && !(words == values && is_number(first));
    if (words == 0)
        return !has_row_shape && (record.stands_apart || is_marked(first) || first.find(' ') != std::string::npos);
    return record.width != std::ssize(kinds) || record.stands_apart || is_marked(first);
}

}  // namespace lowdim::io
