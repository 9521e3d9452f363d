#include "support/random_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace test {
namespace {

using Cells = std::vector<std::string>;

class TableWriter {
public:
    explicit TableWriter(std::uint64_t seed) : random_(seed) {}

    RandomTable write() {
        add_title();
        if (has_header_) add_header();
        RandomTable table{.text = {}, .values = {}, .is_plain = has_header_ && rows_ >= 12 && places_.size() > 1};
        Vector sums(places_.size());
        for (int i = 0; i < rows_; ++i) {
            Vector& row = table.values.emplace_back();
            for (std::size_t j = 0; j < sums.size(); ++j) {
                row.push_back(std::round(std::pow(10, places_[j]) * sizes_[j] * (uniform() - shift_)) /
                              std::pow(10, places_[j]));
                sums[j] += row.back();
            }
            add_row(label(i), row);
        }
        if (labels_ != Labels::none && rows_ >= 3 && chance(0.2))
            add_row(pick<std::string>({"Total", "Grand Total", "SUM"}), sums);
        if (chance(0.2)) add_notes();
        table.text = fmt::format("{}{}", fmt::join(lines_, line_end_), chance(0.8) ? line_end_ : "");
        return table;
    }

private:
    enum class Labels { none, words, row_names, ids };

    double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
    bool chance(double share) { return uniform() < share; }
    template <class Value>
    Value pick(std::initializer_list<Value> values) {
        return values.begin()[random_() % values.size()];
    }

    std::vector<int> draw_places() {
        std::vector<int> places(pick({1, 2, 2, 3, 5, 12}));
        const bool are_whole = chance(0.3);
        for (int& count : places) count = are_whole ? 0 : pick({0, 1, 2, 3, 6});
        return places;
    }

    Vector draw_sizes() {
        Vector sizes(places_.size());
        for (double& size : sizes) size = pick({9.0, 200.0, 5e3, 3e7});
        return sizes;
    }

    /// Left out are the tables that another would spell alike: one bare column with a comma or a blank in each number,
    /// and points that group thousands with no decimal comma to show it.
    std::string draw_group_mark() {
        const bool shows_decimals = std::ranges::any_of(places_, [](int count) { return count != 0 && count != 3; });
        if (!shows_decimals || (places_.size() == 1 && !has_header_) || chance(0.7)) return "";
        return pick<std::string>({decimal_ == '.' ? "," : ".", "'", "\u202F", delimiter_ == " " ? "\u00A0" : " "});
    }

    std::string number(double value, int places) const {
        std::string text = fmt::format("{:.{}f}", value, places);
        std::ranges::replace(text, '.', decimal_);
        const int start = text.front() == '-' ? 1 : 0;
        for (int at = static_cast<int>(std::min(text.find(decimal_), text.size())) - 3; at > start; at -= 3)
            text.insert(at, group_mark_);
        return text;
    }

    std::string label(int row) {
        if (labels_ == Labels::row_names) return std::to_string(row + 1);
        if (labels_ == Labels::ids) return std::to_string(100'000 + random_() % 900'000);
        if (row > 0 && rows_ > 9 && chance(0.2))
            return pick<std::string>(
                {"#", "#1", "#ff0000", "12\"", "\"", "a, b", "x;y", "New York", "!", "%", "1 Jan 2024", "it's"});
        return fmt::format("{}{}", stem_, row);
    }

    /// A program that quotes nothing leaves quotes bare, and so cannot write its delimiter in a cell.
    std::string text_cell(std::string text) const {
        const bool has_delimiter = text.find(delimiter_.front()) != std::string::npos;
        if (!quotes_ && has_delimiter) std::ranges::replace(text, delimiter_.front(), '_');
        if (!quotes_ || (!quotes_all_text_ && !has_delimiter && text.find('"') == std::string::npos)) return text;
        for (std::size_t at = 0; (at = text.find('"', at)) != std::string::npos; at += 2) text.insert(at, 1, '"');
        return '"' + text + '"';
    }

    void add_line(const Cells& cells) {
        lines_.push_back(fmt::format("{}{}", fmt::join(cells, delimiter_), trailing_));
    }

    void add_row(const std::string& name, const Vector& values) {
        Cells cells;
        if (labels_ != Labels::none) cells.push_back(text_cell(name));
        for (std::size_t j = 0; j < values.size(); ++j) {
            const std::string text = number(values[j], places_[j]);
            cells.push_back(text.find(delimiter_.front()) == std::string::npos ? text : '"' + text + '"');
        }
        add_line(cells);
    }

    void add_header() {
        Cells names;
        if (labels_ == Labels::words || labels_ == Labels::ids)
            names.push_back(text_cell(labels_ == Labels::ids ? "patient_id" : "name"));
        if (labels_ == Labels::row_names && delimiter_ != " ") names.push_back(text_cell(""));
        for (std::size_t j = 0; j < places_.size(); ++j)
            names.push_back(text_cell(fmt::format("{}{}", pick<std::string>({"x", "mass ", "β"}), j)));
        add_line(names);
        if (chance(0.1) && labels_ == Labels::none) add_line(Cells(places_.size(), "mm"));
    }

    void add_title() {
        if (chance(0.2))
            lines_.push_back(
                pick<std::string>({"# made by hand, 2024", "# from the clinic", "!Series_title\t\"Liver\"", "```"}));
        if (chance(0.2))
            lines_.push_back(
                pick<std::string>({"Survey of the lower river in 2024", "Source: the field station", "Results"}));
        if (chance(0.3) && !lines_.empty()) lines_.emplace_back();
    }

    void add_notes() {
        if (chance(0.5)) lines_.emplace_back();
        lines_.push_back(pick<std::string>({"Source: the field station", "```", "# the end", "!series_matrix_table_end",
                                            "Values were rounded by the instrument."}));
    }

    std::mt19937_64 random_;
    int rows_ = pick({2, 3, 6, 12, 40});
    std::vector<int> places_ = draw_places();  ///< each column's decimals
    Vector sizes_ = draw_sizes();
    double shift_ = pick({0.0, 0.3});
    bool has_header_ = chance(0.7);
    Labels labels_ = has_header_ && places_.size() > 1
                         ? pick({Labels::none, Labels::words, Labels::row_names, Labels::ids})
                         : pick({Labels::none, Labels::words});
    std::string stem_ = pick<std::string>({"s", "GSM10", "2024-01-"});
    std::string delimiter_ = pick<std::string>({",", ",", ", ", ";", "\t", "|", " "});
    char decimal_ = (has_header_ || places_.size() > 1) && chance(0.3) ? ',' : '.';
    std::string group_mark_ = draw_group_mark();
    bool quotes_ = chance(0.7);
    bool quotes_all_text_ = chance(0.3);
    std::string trailing_ = chance(0.1) ? delimiter_ : "";
    std::string line_end_ = pick<std::string>({"\n", "\n", "\r\n", "\r"});
    std::vector<std::string> lines_;
};

}  // namespace

RandomTable random_table(std::uint64_t seed) { return TableWriter(seed).write(); }

}  // namespace test
