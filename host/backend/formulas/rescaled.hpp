#pragma once

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// One row and column of a symmetric matrix that is made from another.
struct RescaledLine {
    Index from;  ///< its place in the other, which rises from line to line
    double factor = 1;
    double shift = 0;
};

LOWDIM_PORTABLE double rescaled(double entry, const RescaledLine& row, const RescaledLine& column) {
    return entry * row.factor * column.factor + row.shift * column.shift;
}

}  // namespace lowdim::backend
