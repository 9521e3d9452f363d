#include "io/text/totals.hpp"

#include <array>

#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

bool starts_or_ends_with(std::string_view text, std::string_view list) {
    const std::vector<std::string> words = text.size() <= 40 ? words_of(text) : std::vector<std::string>();
    return !words.empty() && (is_among(words.front(), list) || is_among(words.back(), list));
}

}  // namespace

bool is_total_label(std::string_view text) {
    return lowercase(text) == "all" ||
           starts_or_ends_with(
               text,
               "total totals subtotal sum sums overall summe gesamt gesamtergebnis insgesamt somme totaux "
               "totale totaal totalt suma summa soma razem celkem toplam Итого Всего 合计 合計 总计 Σ");
}

bool is_summary_label(std::string_view text) {
    static constexpr std::array<std::string_view, 22> kLabels{
        "total",   "totals", "sum",      "all", "mean", "average", "avg",     "median", "sd",  "std", "stdev",
        "std dev", "sem",    "variance", "min", "max",  "minimum", "maximum", "count",  "25%", "50%", "75%"};
    // A bit for each length, first and last letter rules out most text at once.
    static constexpr auto kBit = [](std::string_view word) {
        return std::uint64_t{1} << ((5 * (word.front() | ' ') + (word.back() | ' ')) & 63);
    };
    static constexpr auto kEnds = [] {
        std::array<std::uint64_t, 9> by_length{};
        for (const std::string_view label : kLabels) by_length.at(label.size()) |= kBit(label);
        return by_length;
    }();
    if (text.empty() || text.size() > 8 || (kEnds[text.size()] & kBit(text)) == 0) return false;
    return std::ranges::any_of(kLabels, [&](std::string_view label) {
        return std::ranges::equal(text, label, [](char own, char lower) { return (own | ' ') == lower; });
    });
}

bool ColumnSums::has_majority(std::span<const double> row) const {
    Index lead = 0;
    for (std::size_t j = 0; j < row.size(); ++j) lead += matches(row, j) ? 1 : std::abs(row[j]) > 0 ? -1 : 0;
    return lead > 0;
}

bool ColumnSums::were_in(std::span<const double> row) const {
    Index found = 0;
    Index missed = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
        if (std::abs(row[j]) > 0) ++(is_sum(row[j], sums_[j] - row[j]) ? found : missed);
    }
    return rows_ > 3 && found >= 2 && found > missed;
}

}  // namespace lowdim::io
