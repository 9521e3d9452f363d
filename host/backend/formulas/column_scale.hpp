#pragma once

#include <vector>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// Centres and scales one column, in float64 whatever the data's precision.
///
/// `prescale` is a power of two, so it is exact, and brings any unit into a range where nothing overflows. The mean
/// comes in two terms, so a column whose values differ only in their last bits is still centred properly.
struct ColumnScale {
    double prescale = 1;
    double origin = 0;
    double offset = 0;
    double gain = 1;

    /// z = x · factor − shift, but for rounding and overflow.
    LOWDIM_PORTABLE double factor() const { return prescale * gain; }
    LOWDIM_PORTABLE double shift() const { return (origin + offset) * gain; }

    /// What undoes this scale when it is run backward.
    ColumnScale inverted() const { return {1 / prescale, origin, offset, 1 / gain}; }
};

using Scaling = std::vector<ColumnScale>;

enum class Direction { forward, backward };

template <Direction Way>
LOWDIM_PORTABLE double scaled(double value, double prescale, double origin, double offset, double gain) {
    if constexpr (Way == Direction::forward) {
        return ((value * prescale - origin) - offset) * gain;
    } else {
        return ((value * gain + offset) + origin) * prescale;
    }
}

}  // namespace lowdim::backend
