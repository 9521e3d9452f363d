#pragma once

#include <algorithm>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// Sums over one column of a block of rows, taken about the block's first value. That value is one of the block's
/// own, so it is close enough to their mean that cancellation costs at most the block's length in rounding errors.
struct ColumnSums {
    double sum;
    double squares;
    double low;
    double high;

    LOWDIM_PORTABLE void operator+=(const ColumnSums& other) {
        sum += other.sum;
        squares += other.squares;
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }
};

/// The mean (origin + offset) and the centred sum of squares of one column, after it was multiplied by its prescale.
/// `low` and `high` are its extremes as stored.
struct ColumnMoments {
    double origin = 0;
    double offset = 0;
    double squares = 0;
    double low = 0;
    double high = 0;
};

LOWDIM_PORTABLE ColumnMoments block_moments(double origin, const ColumnSums& sums, Index rows) {
    const double offset = sums.sum / static_cast<double>(rows);
    return {origin, offset, sums.squares - sums.sum * offset, sums.low, sums.high};
}

/// The weight of the product of two columns' shifts, in Chan's update.
LOWDIM_PORTABLE double merge_weight(Index rows, Index more_rows) {
    return static_cast<double>(rows) * static_cast<double>(more_rows) / static_cast<double>(rows + more_rows);
}

/// Chan's update: folds `more` into `total`, and returns the shift between their means.
LOWDIM_PORTABLE double merge(ColumnMoments& total, Index rows, const ColumnMoments& more, Index more_rows) {
    if (rows == 0) {
        total = more;
        return 0;
    }
    const double shift = (more.origin - total.origin) + (more.offset - total.offset);
    total.offset += shift * (static_cast<double>(more_rows) / static_cast<double>(rows + more_rows));
    total.squares += more.squares + merge_weight(rows, more_rows) * shift * shift;
    total.low = std::min(total.low, more.low);
    total.high = std::max(total.high, more.high);
    return shift;
}

/// A sparse column's entries within a block, summed about the first of them.
struct EntrySums {
    LOWDIM_PORTABLE void add(double value, double prescale) {
        if (count++ == 0) *this = {value * prescale, {0, 0, value, value}, 1};
        const double step = value * prescale - origin;
        sums += {step, step * step, value, value};
    }

    /// Folds them into the moments of the `stored` entries before them, and starts anew.
    LOWDIM_PORTABLE void move_to(ColumnMoments& total, Index& stored) {
        if (count > 0) merge(total, stored, block_moments(origin, sums, count), count);
        stored += count;
        count = 0;
    }

    double origin = 0;
    ColumnSums sums{};
    Index count = 0;
};

/// Turns the moments of a sparse column's `stored` values into those of all its `rows`.
LOWDIM_PORTABLE void add_zeros(ColumnMoments& column, Index stored, Index rows) {
    if (stored == rows) return;
    ColumnMoments all;  // about 0, which keeps the digits of a small mean
    merge(all, rows - stored, column, stored);
    column = all;
}

}  // namespace lowdim::backend
