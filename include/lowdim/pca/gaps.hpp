// Rows with gaps, which are NaN. docs/analysis.md has the method.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"

namespace lowdim {

/// What becomes of a cell that is empty, NaN, NA or the like. A fit takes `error` or `fit`, and a reader any.
enum class Missing {
    error,
    drop,  ///< its row is left out
    mean,  ///< it takes the mean of its column
    fit,   ///< it stays a gap, and the fit uses the cells that are there
};

/// Rows and columns that have too few cells for a fit with gaps. `row` and `column` are the first of each.
struct LOWDIM_API TooFewCells : DataError {
    struct Lines {
        std::vector<Index> places;  ///< rising, from 0
        Index most = 0;             ///< the cells that the fullest of them has
        Index needed = 1;
    };

    TooFewCells(Lines thin_rows, Lines thin_columns);

    /// The message, with the caller's own words for each row and column.
    using Naming = std::function<std::string(Index)>;
    std::string worded(const Naming& row_name, const Naming& column_name) const;

    Lines rows;
    Lines columns;
};

/// Says what a row's gaps are likely to hold. It takes a row for mean + loadings · t + noise, where the factors t and
/// each column's noise are independent and normal.
struct LOWDIM_API GapModel {
    Index columns() const { return std::ssize(mean); }
    Index factors() const { return std::ssize(loadings) / std::max<Index>(columns(), 1); }

    /// The rows with each gap at its expected value, given the cells that its row has. They are filled as they are
    /// read, from samples that must last as long. An empty row is a `RowError`.
    Samples fill(const Device& device, const Samples& samples) const;

    std::vector<double> mean;
    std::vector<double> loadings;  ///< columns × factors
    std::vector<double> noise;     ///< each column's deviation; 0 for a constant one
};

}  // namespace lowdim
