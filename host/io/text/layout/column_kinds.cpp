#include "io/text/layout/column_kinds.hpp"

#include <algorithm>
#include <cmath>

#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

bool has_word_id(const std::vector<std::string>& words) {
    const auto is_id = [](const std::string& word) { return word.substr(0, word.find_first_of(kDigits)) == "id"; };
    return std::ranges::any_of(words, is_id);
}

/// Whether the name is one that ids have, and measurements too.
bool may_name_id(std::string_view name) {
    const std::vector<std::string> words = words_of(name);
    if (words.empty()) return false;
    std::string_view last = words.back();
    if (last.size() > 2 && last.ends_with("id")) last.remove_suffix(2);
    return has_word_id(words) || name.ends_with("ID") || is_among(lowercase(name), "s/n n° pk eid 编号") ||
           is_among(
               last,
               "index idx row no nr num number key code serial seqn mrn barcode accession zip timestamp subject "
               "patient participant respondent "
               "sample case record obs observation customer user account student employee order invoice item product "
               "gene name");
}

/// The pattern of a column's values, if they are all whole.
struct WholeNumbers {
    explicit WholeNumbers(std::vector<double> values) : count(std::ssize(values)) {
        const auto every_step = [&](const auto& holds) {
            return std::ranges::adjacent_find(values, [&](double a, double b) { return !holds(b - a); }) ==
                   values.end();
        };
        counts_up = every_step([](double step) { return step == 1; });
        from_start = counts_up && (values.front() == 0 || values.front() == 1);
        rises = every_step([](double step) { return step > 0; }) || every_step([](double step) { return step == -1; });
        grouped = every_step([](double step) { return step >= 0; }) && values.front() < values.back();
        std::ranges::sort(values);
        distinct = std::ranges::adjacent_find(values) == values.end();
    }

    Index count;
    bool counts_up;
    bool from_start;  ///< counts up from 0 or 1
    bool rises;
    bool grouped;  ///< never falls
    bool distinct;
};

std::optional<WholeNumbers> whole_numbers_in(const std::vector<const Record*>& rows, Index column,
                                             const Notation& notation) {
    std::vector<double> values;
    for (const Record* row : rows) {
        const std::optional<double> value = notation.number(row->cells[column]);
        if (!value || std::isnan(*value)) continue;
        if (*value != std::floor(*value)) return std::nullopt;
        values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(WholeNumbers(std::move(values)));
}

constexpr Index kFewRows = 5;    // for a pattern that a name, or a start from 0 or 1, bears out
constexpr Index kManyRows = 10;  // for one that stands alone

/// Ids stand at the start of a row as a rule, so elsewhere it takes more to doubt a column.
ColumnKind kind_of(std::string_view name, Index place, const WholeNumbers& values) {
    // ID alone also stands for an inner diameter, and for Idaho.
    const bool is_named = is_name_of_id(name) && (place == 0 || words_of(name).size() > 1);
    if (is_named || (values.counts_up && values.count > 2 && may_name_id(name))) return ColumnKind::id;
    if (is_name_of_id(name)) return ColumnKind::maybe_id;
    const bool is_borne_out =
        (values.from_start && place == 0) || ((values.distinct || values.grouped) && may_name_id(name));
    const bool is_in_order = values.counts_up || (values.rises && place < 2);
    return (is_borne_out && values.count >= kFewRows) || (is_in_order && values.count >= kManyRows)
               ? ColumnKind::maybe_id
               : ColumnKind::number;
}

}  // namespace

bool Tally::see(std::string_view cell, const Notation& notation) {
    if (std::ranges::find(words_.distinct, cell) != words_.distinct.end()) {
        ++words_.count;
        return false;
    }
    if (notation.is_missing(cell)) return false;
    const bool is_word = !looks_numeric(cell) && !(is_digit(cell.front()) && notation.number(cell));
    Cells& cells = is_word ? words_ : numbers_;
    if (cells.distinct.size() < Cells::kMostKept && std::ranges::find(cells.distinct, cell) == cells.distinct.end())
        cells.distinct.emplace_back(cell);
    return ++cells.count == 1 && is_word;
}

bool Tally::is_numeric() const {
    const std::size_t kinds = words_.distinct.size() - std::ranges::count_if(words_.distinct, is_non_detect);
    return numbers_.count > 0 && (numbers_.count >= words_.count ||
                                  (words_.distinct.size() < Cells::kMostKept && numbers_.distinct.size() >= kinds));
}

std::vector<ColumnKind> find_text_columns(const std::vector<const Record*>& rows, Index columns,
                                          const Notation& notation, bool all_rows) {
    std::vector<ColumnKind> kinds;
    for (Index j = 0; j < columns; ++j) {
        Tally tally;
        for (const Record* row : rows) {
            if (j < row->width) tally.see(row->cells[j], notation);
        }
        kinds.push_back(tally.is_numeric() || (tally.is_blank() && !all_rows) ? ColumnKind::number : ColumnKind::text);
    }
    return kinds;
}

void find_id_columns(const std::vector<const Record*>& rows, const std::vector<std::string>& names,
                     const Notation& notation, std::vector<ColumnKind>& kinds) {
    // pandas and R give no name to the row names that they write first, whatever those are.
    const Index unnamed = std::ranges::find_if_not(names, &std::string::empty) - names.begin();
    const Index numeric = std::ranges::count(kinds, ColumnKind::number);
    Index whole = 0;
    bool starts_distinct = false;
    for (Index j = 0; j < std::ssize(kinds); ++j) {
        if (j < unnamed && unnamed < std::ssize(kinds)) kinds[j] = ColumnKind::id;
        if (kinds[j] != ColumnKind::number || j >= std::ssize(rows.front()->cells)) continue;
        const std::optional<WholeNumbers> values = whole_numbers_in(rows, j, notation);
        if (!values) continue;
        ++whole;
        starts_distinct |= j == 0 && values->distinct && values->count >= kManyRows;
        kinds[j] = kind_of(names.empty() ? "x" : names[j], j, *values);
    }
    const bool has_no_name = names.empty() || is_among(names.front(), "X V1 Column1");  // as R and Excel make them up
    if (has_no_name && starts_distinct && whole == 1) kinds.front() = ColumnKind::maybe_id;
    // A pattern that every column has marks none of them out.
    if (std::ranges::count(kinds, ColumnKind::maybe_id) == numeric)
        std::ranges::replace(kinds, ColumnKind::maybe_id, ColumnKind::number);
}

bool is_name_of_id(std::string_view name) {
    const std::vector<std::string> words = words_of(name);
    if (words.empty()) return name == "#";
    return is_among(words.back(), "id ids uid identifier") || words.front() == "unnamed" ||
           is_among(lowercase(name),
                    "id_ref rowid rowname rownames row.names input_row level_0 __index_level_0__ ...1");
}

}  // namespace lowdim::io
