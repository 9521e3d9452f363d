// Rows that sum up the others, as spreadsheets and pivot tables add them.
#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Whether this labels a row of totals: "Total", "Grand total:", "Summe".
bool is_total_label(std::string_view text);

/// Whether this is just the name of something that is computed from rows: "Total", "Mean", "SD". It is quick.
bool is_summary_label(std::string_view text);

/// The running sums of a table's columns. A missing value is NaN, and adds nothing.
class ColumnSums {
public:
    explicit ColumnSums(std::size_t columns) : sums_(columns), above_section_(columns) {}

    void add(std::span<const double> row) {
        for (std::size_t j = 0; j < row.size(); ++j) sums_[j] += std::isnan(row[j]) ? 0 : row[j];
        ++rows_;
    }

    /// After a row of totals. Subtotals count from here.
    void end_section() { above_section_ = sums_; }

    /// Whether over half of its values are the sums of the rows above it, or of their last section.
    bool mostly_in(std::span<const double> row) const {
        // Nearly every row is ruled out by its ends and its middle.
        const std::size_t last = row.size() - 1;
        return !row.empty() && (matches(row, 0) || matches(row, last / 2) || matches(row, last)) && has_majority(row);
    }

    /// Whether most values of the row, which was added, are the sums of the others, in rows and columns enough to
    /// make that unlikely by chance.
    bool were_in(std::span<const double> row) const;

private:
    /// A sheet may show its values and their sum rounded.
    static bool is_sum(double value, double sum) { return std::abs(value - sum) < 2e-3 * std::abs(value); }

    bool matches(std::span<const double> row, std::size_t j) const {
        return is_sum(row[j], sums_[j]) || is_sum(row[j], sums_[j] - above_section_[j]);
    }
    bool has_majority(std::span<const double> row) const;

    std::vector<double> sums_;
    std::vector<double> above_section_;
    Index rows_ = 0;
};

}  // namespace lowdim::io
