#pragma once

#include <span>
#include <string>
#include <vector>

#include "lowdim/export.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim {

/// The rows and columns that a fit treated apart from the rest. Each list rises, and counts from 0.
///
/// `analyze`, a network and PCA with `Auto` fill them all: docs/dimension.md has the rules. Other fits list only the
/// constant columns whose values differ by rounding.
struct Screening {
    std::vector<Index> outlier_rows{};         ///< far from all the others, and left out
    std::vector<Index> constant_columns{};     ///< in the training rows
    std::vector<Index> rare_columns{};         ///< nearly constant, with their variance in a few rows, and left out
    std::vector<Index> repeated_columns{};     ///< copies or totals of others, which add no dimension
    std::vector<Index> independent_columns{};  ///< correlated with no other
};

/// A sentence for each kind that was left out. A fit's own warnings start with these. Rows and columns are numbered
/// from 1.
LOWDIM_API std::vector<std::string> warnings_about(const Screening& screening);

/// A fit's warnings, with the columns' names and other numbers for the `outlier_rows`. Either list may be empty.
LOWDIM_API std::vector<std::string> relabeled(std::vector<std::string> warnings, const Screening& screening,
                                              std::span<const std::string> column_names,
                                              std::span<const Index> row_numbers);

}  // namespace lowdim
