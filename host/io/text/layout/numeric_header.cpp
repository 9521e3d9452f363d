#include "io/text/layout/numeric_header.hpp"

#include <algorithm>
#include <set>

#include "core/wording.hpp"
#include "io/text/layout/column_kinds.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

using Series = std::vector<double>;

bool is_whole(double value) { return value == std::floor(value); }

/// A long series may turn back now and then, as where two detectors overlap.
bool is_monotone(const Series& series) {
    std::size_t rises = 0;
    std::size_t falls = 0;
    for (std::size_t i = 1; i < series.size(); ++i) {
        rises += series[i] > series[i - 1] ? 1 : 0;
        falls += series[i] < series[i - 1] ? 1 : 0;
    }
    return std::max(rises, falls) + 1 + series.size() / 20 >= series.size();
}

bool has_even_steps(const Series& series) {
    const auto is_uneven = [&](double a, double b) {
        return !(std::abs((b - a) / (series[1] - series[0]) - 1) <= 0.01);
    };
    return series.size() >= 2 && std::ranges::adjacent_find(series, is_uneven) == series.end();
}

bool counts_from(const Series& series, double start) {
    return has_even_steps(series) && series[0] == start && series[1] == start + 1;
}

bool are_years(const Series& series) {
    return series.size() >= 2 && is_monotone(series) &&
           std::ranges::all_of(series, [](double year) { return year >= 1800 && year <= 2200 && is_whole(year); });
}

/// Whether these are years, or a scale such as wavelengths that is too long to be in order by chance.
bool is_scale(const Series& series) {
    const std::size_t least = counts_from(series, 0) || counts_from(series, 1) ? 3 : has_even_steps(series) ? 5 : 8;
    return are_years(series) || (series.size() >= least && is_monotone(series));
}

/// A first line, held against the rows below it.
class Signs {
public:
    Signs(const Record& first, const std::vector<const Record*>& rows, const Notation& notation)
        : first_(first),
          rows_(rows),
          notation_(notation),
          kinds_(find_text_columns(rows, first.width, notation, true)) {
        for (Index j = 0; j < first.width; ++j) {
            const std::optional<double> value = notation.number(first.cells[j]);
            if (value && std::isfinite(*value) && kinds_[j] == ColumnKind::number) places_.push_back(j);
        }
        series_ = numbers_of(first);
    }

    const Series& series() const { return series_; }

    /// As a rule names differ from each other, and numbers that serve as names are whole or in order.
    bool could_be_names() const {
        const std::set distinct(series_.begin(), series_.end());
        return !series_.empty() && distinct.size() == series_.size() &&
               (std::ranges::all_of(series_, is_whole) || (series_.size() >= 3 && is_monotone(series_)));
    }

    bool is_only_quoted_line() const {
        const auto has_fewer = [&](const Record* row) {
            return row->quotes + 2 * std::ssize(places_) <= first_.quotes;
        };
        return std::ranges::all_of(rows_, has_fewer);
    }

    /// Whether it has a word over numbers, or starts as a header does and the rows do not.
    bool has_names() const {
        for (Index j = 0; j < first_.width; ++j) {
            const std::string& cell = first_.cells[j];
            const bool is_word = !looks_numeric(cell) && !notation_.is_missing(cell);
            if (is_word && kinds_[j] == ColumnKind::number && is_new(j)) return true;
        }
        const std::string& corner = first_.cells.front();
        const auto is_numbered = [](const Record* row) { return has_digit(row->cells.front()); };
        return has_corner_name() ||
               (!has_digit(corner) && rows_.size() >= 3 && std::ranges::all_of(rows_, is_numbered));
    }

    /// Whether it starts with an empty cell over labels, or with a word that heads them.
    bool has_corner_name() const {
        const std::string& corner = first_.cells.front();
        const std::vector<std::string> words = words_of(corner);
        return is_new(0) && !has_digit(corner) &&
               (corner.empty()
                    ? kinds_.front() == ColumnKind::text || could_be_names()
                    : (is_name_of_id(corner) && corner != "#") ||
                          (!words.empty() &&
                           is_among(
                               words.back(),
                               "name names label gene genes symbol probe sample country species item class type")));
    }

    bool is_only_scale() const {
        const auto is_alike = [&](const Record* row) { return is_scale(numbers_of(*row)); };
        return is_scale(series_) && (rows_.size() >= 9 || series_.size() >= 5 || are_years(series_)) &&
               20 * std::ranges::count_if(rows_, is_alike) < std::ssize(rows_);
    }

    /// Whether its numbers are whole where the rows make that a chance of one in a thousand.
    bool is_whole_over_fractions() const {
        double chance = 1;
        for (const Index j : places_) {
            const Series below = column(j);
            chance *=
                static_cast<double>(1 + std::ranges::count_if(below, is_whole)) / static_cast<double>(1 + below.size());
        }
        return chance < 1e-3 && std::ranges::all_of(series_, is_whole);
    }

    /// Whether it is a short 0 or 0, 1, as pandas writes, that the rows make unlikely.
    bool is_short_count() const {
        if (first_.width > 2 || std::ssize(places_) != first_.width || rows_.size() < 9 || first_.cells.front() != "0")
            return false;
        const Series below = column(first_.width - 1);
        return first_.width == 1 ? std::ranges::none_of(below, is_whole)
                                 : first_.cells[1] == "1" &&
                                       std::ranges::count_if(below, [](double value) { return value <= 1; }) == 0;
    }

    /// Whether most of its numbers lie further from their columns than those are wide.
    bool lies_far_off() const {
        std::size_t far = 0;
        for (std::size_t k = 0; k < places_.size(); ++k) {
            const Series below = column(places_[k]);
            if (below.size() < 8) continue;
            const auto [low, high] = std::ranges::minmax(below);
            far += series_[k] < 2 * low - high || series_[k] > 2 * high - low ? 1 : 0;
        }
        return far >= 2 && 2 * far > places_.size();
    }

private:
    bool is_new(Index j) const {
        return std::ranges::none_of(
            rows_, [&](const Record* row) { return j < std::ssize(row->cells) && row->cells[j] == first_.cells[j]; });
    }

    void append(Series& series, const Record& record, Index j) const {
        const std::optional<double> value = j < record.width ? notation_.number(record.cells[j]) : std::nullopt;
        if (value && std::isfinite(*value)) series.push_back(*value);
    }

    Series numbers_of(const Record& record) const {
        Series series;
        for (const Index j : places_) append(series, record, j);
        return series;
    }

    Series column(Index j) const {
        Series series;
        for (const Record* row : rows_) append(series, *row, j);
        return series;
    }

    const Record& first_;
    const std::vector<const Record*>& rows_;
    const Notation& notation_;
    std::vector<ColumnKind> kinds_;
    std::vector<Index> places_;  ///< of its numbers that stand over numbers
    Series series_;
};

}  // namespace

bool is_numeric_header(const InputFile& file, const Record& first, const std::vector<const Record*>& rows,
                       const Notation& notation) {
    if (rows.empty()) return false;
    const Signs signs(first, rows, notation);
    if (signs.series().empty()) return false;
    const Series& series = signs.series();
    const bool is_scale = signs.is_only_scale();
    const bool is_whole = signs.is_whole_over_fractions();
    const bool is_odd = is_scale || is_whole || signs.lies_far_off() || signs.is_short_count();
    const bool has_names = signs.has_names();

    // pandas names columns 0, 1, 2 and so on when they have no names.
    const auto has_fraction = [&](const std::string& cell) { return !io::is_whole(notation.number(cell).value_or(0)); };
    const bool is_by_pandas =
        counts_from(series, 0) && first.cells[first.width - 1] == std::to_string(series.size() - 1) &&
        ((is_scale && series.size() >= 5) || std::ranges::any_of(rows.front()->cells, has_fraction));
    const bool is_shown = (has_names && is_odd) || (is_scale && is_whole && series.size() >= 8);
    if (is_by_pandas || signs.is_only_quoted_line() || (signs.could_be_names() && is_shown)) return true;
    const bool is_doubtful =
        signs.could_be_names() ? is_odd || has_names : is_scale || signs.has_corner_name() || (has_names && is_odd);
    if (!is_doubtful) return false;
    throw file.error("line {} starts with {}{}, and could be a header or a row; set `header` to yes or no", first.line,
                     in_quotes(first.cells[0]), first.width > 1 ? ", " + in_quotes(first.cells[1]) : "");
}

}  // namespace lowdim::io
