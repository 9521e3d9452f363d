// Rows that sum up the others, as spreadsheets and pivot tables add them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Whether this labels a row of totals: "Total", "Grand total:", "Summe".
bool is_total_label(std::string_view text);

/// Whether this labels another row that is computed from the data: "Mean", "SD".
bool is_statistic_label(std::string_view text);

/// The running sums of a table's columns. A missing value is NaN, and adds nothing.
class ColumnSums {
public:
    explicit ColumnSums(std::size_t columns) : sums_(columns), above_section_(columns) {}

    void add(std::span<const double> row);

    /// After a row of totals. Subtotals count from here.
    void end_section() { above_section_ = sums_; }

    /// Whether over half of its values are the sums of the rows above it, or of their last section.
    bool mostly_in(std::span<const double> row) const;

    /// Whether all its values are the sums, of rows and in columns enough to make that unlikely by chance.
    bool wholly_in(std::span<const double> row) const;

private:
    std::vector<double> sums_;
    std::vector<double> above_section_;
    Index rows_ = 0;
};

}  // namespace lowdim::io
