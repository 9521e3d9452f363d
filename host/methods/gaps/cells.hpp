// Which cells are there, and what they say of their columns.
#pragma once

#include "lowdim/pca/gaps.hpp"
#include "methods/method.hpp"

namespace lowdim::methods {

/// The cells that each row has. An infinite one is a `RowError`.
std::vector<Index> count_cells(Backend& backend, const Samples& samples);

/// The weighted sums of a column's cells, in the rows that have weight.
struct ColumnCells {
    double variance() const { return weight > 0 ? squares / weight : 0; }

    Index count = 0;
    double weight = 0;
    double origin = 0;  ///< the mean is this and the offset
    double offset = 0;
    double squares = 0;  ///< about the mean
};

/// Rows with gaps, and with weights that sum to the rows which they stand for.
struct Cells {
    Cells(Backend& device, Samples all, std::vector<double> row_weights, ProgressCallback callback);

    /// Up to so many of the rows that have weight, in memory.
    Cells sample(Index most, std::uint64_t seed) const;

    Index varying_columns() const;

    /// A column that no chain of shared rows links to the first.
    std::optional<Index> unlinked_column() const;

    /// Whole rows that stand for these, with their weights unless those are all 1.
    SharedRows weigh(const Samples& whole) const;

    Backend& backend;
    Samples samples;
    std::vector<double> weights;
    ProgressCallback progress;
    Index rows;  ///< that have weight
    double count;
    std::vector<ColumnCells> columns;
};

}  // namespace lowdim::methods
