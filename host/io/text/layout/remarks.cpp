#include "io/text/layout/remarks.hpp"

#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

/// What a record has in the places of numbers, and beyond the last column.
struct Contents {
    Contents(const Record& record, std::span<const ColumnKind> kinds, const Notation& notation) {
        for (Index j = 0; j < record.width; ++j) {
            const std::string& cell = record.cells[j];
            if (cell.empty() || (j < std::ssize(kinds) && !holds_numbers(kinds[j]))) continue;
            ++(looks_numeric(cell) || notation.is_missing(cell) ? values : words);
            has_fraction |= notation.number(cell) && cell.find(notation.decimal) != std::string::npos;
        }
    }

    Index values = 0;
    Index words = 0;
    bool has_fraction = false;
};

/// Whether a line of a row's width is a remark. With a value it is a row, unless it is commented out where no id could
/// stand. So it is if one word fills it.
bool is_remark_in_row_shape(const Record& record, std::span<const ColumnKind> kinds, const Contents& has) {
    const std::string& first = record.cells.front();
    if (has.values > 0) {
        const bool opens_comment =
            first.size() == 1 ? has.words > has.values && first != "*" : first.size() > 2 && first[1] == ' ';
        return is_comment(first) && opens_comment && holds_numbers(kinds.front());
    }
    if (record.width < std::ssize(kinds))
        return is_prose(first) || (has.words > 0 && (record.width == 1 || record.stands_apart));
    const bool repeats = record.width > 1 && record.cells[record.width - 1] == record.cells[record.width - 2];
    return !repeats && (is_prose(first) || record.stands_apart);
}

/// Whether a line of another width is a remark. It is a row that is ragged or cut short if it has more of values than
/// of words, or is just a name.
bool is_remark_in_other_shape(const Record& record, std::span<const ColumnKind> kinds, const Contents& has) {
    const std::string& first = record.cells.front();
    if (is_comment(first) || (record.width == 1 && is_among(first, "END EOF \x1A"))) return true;
    if (has.values >= std::ranges::count_if(kinds, holds_numbers)) return false;
    if (has.has_fraction && has.words <= has.values && !record.stands_apart) return false;
    if (is_prose(first)) return has.values < 2;
    if (has.values > 0) return has.words > has.values || (has.words == has.values && !is_number(first));
    const bool is_name = !holds_numbers(kinds.front()) && first.find(' ') == std::string::npos && !is_marked(first);
    return record.stands_apart || !is_name || has.words > 1;
}

}  // namespace

bool is_marked(std::string_view text) {
    const bool is_narrow_column =
        text.size() >= 4 && text.size() < 20 && text.find_first_not_of('#') == std::string_view::npos;
    const bool is_spreadsheets = is_narrow_column || text == "#N/A" || looks_numeric(text);
    return (text.find_first_of("#!%*`~") == 0 || text.starts_with("//")) && !is_spreadsheets;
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
    const bool has_row_shape = record.fits(std::ssize(kinds));
    return (has_row_shape ? is_remark_in_row_shape : is_remark_in_other_shape)(record, kinds,
                                                                               {record, kinds, notation});
}

}  // namespace lowdim::io
