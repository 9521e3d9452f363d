#include "io/text/layout/dialect.hpp"

#include <algorithm>
#include <list>

#include "core/wording.hpp"
#include "io/text/layout/column_kinds.hpp"
#include "io/text/layout/remarks.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

/// The delimiters in the order of preference: the rarer in text, the earlier.
constexpr std::string_view kDelimiters = "\t;|, ";

std::string name_of(char delimiter) {
    return delimiter == '\t' ? "tab" : delimiter == ' ' ? "space" : fmt::format("'{}'", delimiter);
}

/// Whether a line of words, as wide as the table or R's one cell short, stands above its rows.
bool has_header(const Excerpt& excerpt) {
    return std::any_of(excerpt.records.data(), excerpt.rows.front(), [&](const Record& record) {
        const bool is_title = is_prose(record.cells.front()) || (excerpt.width == 1 && (&record + 1)->stands_apart);
        const bool may_be_short =
            excerpt.width > 2 && (excerpt.dialect.delimiter != ' ' || record.quotes > 0) && numbers_in(record) == 0;
        return record.width >= excerpt.width - (may_be_short ? 1 : 0) && record.width <= excerpt.width && !is_title;
    });
}

/// Whether most rows have a cell in which `delimiter` still parts numbers, as the blank does in "5 2".
bool leaves_numbers_joined(const Excerpt& excerpt, char delimiter) {
    const auto is_joined = [&](const std::string& cell) {
        if (cell.find(delimiter) == std::string::npos || is_number(cell)) return false;
        const std::vector<std::string_view> pieces = pieces_of(cell, {&delimiter, 1});
        const auto both = [](std::string_view a, std::string_view b) { return is_number(a) && is_number(b); };
        return (pieces.size() == 1 && is_number(pieces.front())) ||
               std::ranges::adjacent_find(pieces, both) != pieces.end();
    };
    const auto has_joined = [&](const Record* row) { return std::ranges::any_of(row->cells, is_joined); };
    return 2 * std::ranges::count_if(excerpt.rows, has_joined) > std::ssize(excerpt.rows);
}

DataError two_readings(const InputFile& file, const Excerpt& one, const Excerpt& other) {
    const auto option = [](const Excerpt& excerpt) {
        const char delimiter = excerpt.dialect.delimiter;
        return fmt::format("{} for {}", name_of(delimiter == Dialect::kNone ? ';' : delimiter),
                           counted(excerpt.width, "column"));
    };
    return file.error("line {} can be read in two ways; set `delimiter` to {}, or to {}", one.rows.front()->line,
                      option(one), option(other));
}

/// Strikes out the readings that fail `passes`, unless all do.
void prefer(std::list<Excerpt>& readings, const auto& passes) {
    if (std::ranges::any_of(readings, passes)) readings.remove_if(std::not_fn(passes));
}

/// Chooses among the readings that find rows on most lines: those with a header, then those that leave no numbers
/// joined, then the first. It is a question if those two tests disagree, or leave open whether blanks part cells or
/// thousands.
Excerpt choose_among(const InputFile& file, std::list<Excerpt> readings) {
    const auto rows_of = [](const Excerpt& reading) { return reading.rows.size(); };
    const std::size_t most = rows_of(*std::ranges::max_element(readings, {}, rows_of));
    prefer(readings, [&](const Excerpt& reading) { return 2 * rows_of(reading) > most; });

    std::string delimiters;
    for (const Excerpt& reading : readings) delimiters += reading.dialect.delimiter;
    const auto is_clean = [&](const Excerpt& reading) {
        return std::ranges::none_of(delimiters, [&](char other) {
            return other != reading.dialect.delimiter && leaves_numbers_joined(reading, other);
        });
    };
    const auto clean = std::ranges::find_if(readings, is_clean);
    const auto named = std::ranges::find_if(readings, has_header);
    if (clean != readings.end() && named != readings.end() && !has_header(*clean) && !is_clean(*named))
        throw two_readings(file, *named, *clean);
    prefer(readings, has_header);
    prefer(readings, is_clean);
    const auto is_spaced_number = [](const std::string& cell) {
        return cell.find(' ') != std::string::npos && is_number(cell);
    };
    const auto has_spaced_number = [&](const Record* row) { return std::ranges::any_of(row->cells, is_spaced_number); };
    if (readings.size() > 1 && readings.back().dialect.delimiter == ' ' &&
        std::ranges::any_of(readings.front().rows, has_spaced_number))
        throw two_readings(file, readings.front(), readings.back());
    return std::move(readings.front());
}

/// Lines such as "1,5" or "1 500" are several columns, unless something speaks for one: a single name above them, a
/// line with no delimiter, or a cell such as 05. The name and one of the others settle it, and one sign alone is a
/// question.
bool is_one_column(const InputFile& file, const Excerpt& single, const Excerpt& several) {
    if (single.rows.size() < several.rows.size() || single.rows.front()->line > several.rows.front()->line ||
        has_header(several))
        return false;
    const bool has_uncut_line =
        single.rows.back()->line > several.rows.back()->line ||
        single.rows.size() > several.rows.size() + (single.rows.front()->line < several.rows.front()->line ? 1 : 0);
    const bool has_padded_cell = std::ranges::any_of(several.rows, [](const Record* row) {
        return row->cells.back().size() > 1 && row->cells.back().starts_with('0') && is_digit(row->cells.back()[1]);
    });
    if (has_header(single) && (has_uncut_line || has_padded_cell)) return true;
    if (has_header(single) || has_padded_cell || single.rows.size() > several.rows.size())
        throw two_readings(file, several, single);
    return false;
}

/// The numbers of an excerpt that only one decimal mark can read, and those that each reads in its own way.
struct Marks {
    explicit Marks(const Excerpt& excerpt) : has_whole(excerpt.width) {
        const std::vector<ColumnKind> kinds = find_text_columns(excerpt.rows, excerpt.width, {}, false);
        for (const Record* row : excerpt.rows) {
            for (Index j = 0; j < row->width; ++j) {
                if (kinds[j] == ColumnKind::number) see(row->cells[j], row->line, j);
            }
        }
    }

    void see(const std::string& cell, Index line, Index column) {
        if (!looks_numeric(cell)) return;
        const std::optional<double> with_point = Notation{'.'}.number(cell);
        const std::optional<double> with_comma = Notation{','}.number(cell);
        if (with_point && !with_comma) ++points;
        if (with_comma && !with_point) ++commas;
        shows_groups |= (with_point || with_comma) && std::ranges::count(cell, '.') + std::ranges::count(cell, ',') > 1;
        if (with_point && with_comma && with_point == with_comma) has_whole[column] = true;
        if (with_point && with_comma && with_point != with_comma) doubtful.push_back({&cell, line, column});
    }

    struct Doubt {
        const std::string* cell;
        Index line;
        Index column;
    };

    Index points = 0;
    Index commas = 0;
    bool shows_groups = false;  ///< as 1,234.5 and 1.234.567 do
    std::vector<bool> has_whole;
    std::vector<Doubt> doubtful;
};

}  // namespace

Excerpt cut_sample(const InputFile& file, const Sample& sample, const ReadOptions& options) {
    const auto cut_by = [&](char delimiter) {
        return Excerpt(file, sample, {delimiter, sample.line_end, options.quotes});
    };
    if (options.delimiter) return cut_by(*options.delimiter);

    std::list<Excerpt> readings;
    for (const char delimiter : kDelimiters) {
        if (sample.text.find(delimiter) == std::string_view::npos && (delimiter != ' ' || readings.empty())) continue;
        Excerpt reading = cut_by(delimiter);
        if (reading.rows.empty() || reading.rows.front()->cells.size() == 1) continue;
        const bool repeats_tabs = delimiter == ' ' && !readings.empty() && readings.front().dialect.delimiter == '\t' &&
                                  readings.front().width == reading.width &&
                                  readings.front().rows.size() >= reading.rows.size();
        if (!repeats_tabs) readings.push_back(std::move(reading));
    }
    Excerpt single = cut_by(Dialect::kNone);
    if (readings.empty()) return single.rows.empty() ? cut_by(',') : std::move(single);
    Excerpt several = choose_among(file, std::move(readings));
    const bool is_told = options.decimal == several.dialect.delimiter && !single.rows.empty();
    const bool is_cut_by_title = single.rows.size() > 2 * several.rows.size() && !has_header(several);
    return is_told || is_cut_by_title || is_one_column(file, single, several) ? std::move(single) : std::move(several);
}

Notation find_notation(const InputFile& file, const Excerpt& excerpt, const ReadOptions& options) {
    if (options.decimal) return {*options.decimal, true, options.na};
    const Marks marks(excerpt);
    const char delimiter = excerpt.dialect.delimiter;
    const char decimal = marks.commas > marks.points ? ',' : '.';
    const bool is_known = marks.points + marks.commas > 0;
    // One column's 1,5 makes thousands of another's 1.234 only where that is the custom, or some number shows it.
    const bool is_custom = (decimal == ',') == (delimiter == ';');
    const bool is_settled = is_known && std::min(marks.points, marks.commas) == 0 && (is_custom || marks.shows_groups);
    if (is_settled) return {decimal, true, options.na};

    for (const auto& [cell, line, column] : marks.doubtful) {
        const bool comma = cell->find(',') != std::string::npos;
        const bool may_group = comma || delimiter == ';' || (delimiter != ',' && marks.has_whole[column]);
        if (is_known ? comma != (decimal == ',') : may_group) {
            throw file.error("line {}: the {} in {} could mark decimals or thousands; set `decimal` to '{}' or to '{}'",
                             line, comma ? "comma" : "point", in_quotes(*cell), comma ? ',' : '.', comma ? '.' : ',');
        }
    }
    return {!is_known && delimiter == ';' ? ',' : decimal, false, options.na};
}

}  // namespace lowdim::io
