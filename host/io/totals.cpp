#include "io/totals.hpp"

#include <cmath>

#include "cpu/vectorized.hpp"
#include "io/words.hpp"

namespace lowdim::io {
namespace {

/// A sheet may show its values and their sum rounded.
bool is_sum(double value, double sum) { return std::abs(value - sum) < 2e-3 * std::abs(value); }

bool starts_or_ends_with(std::string_view text, std::string_view list) {
    const std::vector<std::string> words = text.size() <= 40 ? words_of(text) : std::vector<std::string>();
    return !words.empty() && (is_among(words.front(), list) || is_among(words.back(), list));
}

LOWDIM_VECTORIZED void add_present(const double* values, double* sums, std::size_t count) {
#pragma omp simd
    for (std::size_t j = 0; j < count; ++j) sums[j] += std::isnan(values[j]) ? 0 : values[j];
}

}  // namespace

bool is_total_label(std::string_view text) {
    return lowercase(text) == "all" ||
           starts_or_ends_with(text,
                               "total totals subtotal sum sums overall summe gesamt gesamtergebnis insgesamt somme totaux "
                               "totale totaal totalt suma summa soma razem celkem toplam Итого Всего 合计 合計 总计 Σ");
}

bool is_statistic_label(std::string_view text) {
    return is_among(lowercase(text), "mean average avg median sd std stdev variance min max minimum maximum count");
}

void ColumnSums::add(std::span<const double> row) {
    add_present(row.data(), sums_.data(), row.size());
    ++rows_;
}

bool ColumnSums::mostly_in(std::span<const double> row) const {
    const auto matches = [&](std::size_t j) { return is_sum(row[j], sums_[j]) || is_sum(row[j], sums_[j] - above_section_[j]); };
    // Nearly every row is ruled out by its ends and its middle.
    if (row.empty() || (!matches(0) && !matches(row.size() / 2) && !matches(row.size() - 1))) return false;
    Index lead = 0;
    for (std::size_t j = 0; j < row.size(); ++j) lead += matches(j) ? 1 : std::abs(row[j]) > 0 ? -1 : 0;
    return lead > 0;
}

bool ColumnSums::wholly_in(std::span<const double> row) const {
    Index matches = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
        if (std::isnan(row[j]) || (row[j] == 0 && sums_[j] == 0)) continue;
        if (!is_sum(row[j], sums_[j])) return false;
        ++matches;
    }
    return rows_ >= 3 && matches >= 2;
}

}  // namespace lowdim::io
