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
    Index values = 0;  // in the places of numbers, and beyond the last column
    Index words = 0;
    bool has_fraction = false;
    for (Index j = 0; j < record.width; ++j) {
        const std::string& cell = record.cells[j];
        if (cell.empty() || (j < std::ssize(kinds) && !holds_numbers(kinds[j]))) continue;
        ++(looks_numeric(cell) || notation.is_missing(cell) ? values : words);
        has_fraction |= notation.number(cell) && cell.find(notation.decimal) != std::string::npos;
    }
    const bool has_row_shape = std::ssize(record.cells) >= std::ssize(kinds) && record.width <= std::ssize(kinds);
    const bool repeats = record.width > 1 && record.cells[record.width - 1] == record.cells[record.width - 2];
    // A line in a row's shape with a value is a row, unless it is commented out where no id could stand.
    if (has_row_shape && values > 0) {
        const bool opens_comment =
            first.size() == 1 ? words > values && first != "*" : first.size() > 2 && first[1] == ' ';
        return is_comment(first) && opens_comment && holds_numbers(kinds.front());
    }
    if (has_row_shape && record.width == std::ssize(kinds)) return !repeats && (is_prose(first) || record.stands_apart);
    if (is_comment(first) || (record.width == 1 && is_among(first, "END EOF \x1A"))) return true;
    if (values >= std::ranges::count_if(kinds, holds_numbers) ||
        (has_fraction && words <= values && !record.stands_apart))
        return false;
    if (is_prose(first)) return values < 2;
    if (values > 0) return words > values || (words == values && !is_number(first));
    const bool is_name = !holds_numbers(kinds.front()) && first.find(' ') == std::string::npos && !is_marked(first);
    if (words == 0 && has_row_shape) return false;
    return record.stands_apart || !is_name || words > 1;
}

}  // namespace lowdim::io
