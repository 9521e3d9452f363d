// How neighbours are ranked. The exact distance is one sequence of roundings on every device, so that even ties agree.
// Products in float32 only rule pairs out, by a bound that holds whatever their rounding.
#pragma once

#include <cmath>
#include <limits>
#include <numeric>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

/// The default is farther than any row.
struct alignas(16) Neighbor {
    double squared_distance = std::numeric_limits<double>::infinity();
    Index row = std::numeric_limits<Index>::max();

    LOWDIM_PORTABLE bool operator<(const Neighbor& other) const {
        return squared_distance < other.squared_distance ||
               (squared_distance == other.squared_distance && row < other.row);
    }
};

// ---- Exact distances

/// Up to this many columns are summed in order. More are dealt out to `kDistanceLanes` sums in turn, and then the upper
/// half of those is added to the lower until one is left.
inline constexpr Index kMostColumnsInOrder = 16;
inline constexpr int kDistanceLanes = 32;

/// One term of a distance. It is never fused with the sum that follows: the CPU's callers are compiled with contraction
/// off.
LOWDIM_PORTABLE double squared_difference(double a, double b, double gain) {
    const double difference = (a - b) * gain;
#ifdef __CUDA_ARCH__
    return __dmul_rn(difference, difference);
#else
    return difference * difference;
#endif
}

/// The sum over the columns `first`, `first + step`, and so on.
template <class A, class B>
LOWDIM_PORTABLE double sum_squared_differences(const A* a, const B* b, Index columns, double gain, Index first = 0,
                                               Index step = 1) {
    double sum = 0;
    for (Index j = first; j < columns; j += step) sum += squared_difference(a[j], b[j], gain);
    return sum;
}

// ---- Sketches: rows that are centred, multiplied by the gain and rounded to float32

/// The gain brings the widest column's range to 2 to this power. Squares then have room on both sides in float32.
inline constexpr int kSketchExponent = 40;

LOWDIM_PORTABLE float sketched(double value, double centre, double gain) {
    return static_cast<float>((value - centre) * gain);
}

/// A sketch's squared norm in float32. It is NaN for a query so far out that its products may overflow.
LOWDIM_PORTABLE float sketch_norm(double squares) {
    return squares < 0x1p120 ? static_cast<float>(squares) : std::numeric_limits<float>::quiet_NaN();
}

/// A pair's exact squared distance is at least floor(‖a‖²) + floor(‖b‖²) − 2 a·b, for sketches a and b, and
/// at most the same with `ceiling`.
class SketchBound {
public:
    /// Each term of the product costs a rounding, and the sketches and the bound itself a few more. `input_error` is
    /// the share by which the product may change each factor before it multiplies.
    explicit SketchBound(Index columns, double input_error = 0)
        : share_(static_cast<float>(1 - static_cast<double>(columns + 16) * 0x1p-23 - 2 * input_error)),
          underflow_(static_cast<float>(columns) * 0x1p-120F) {}

    LOWDIM_PORTABLE float floor(float norm) const { return norm * share_ - underflow_; }
    LOWDIM_PORTABLE float ceiling(float norm) const { return norm * (2 - share_) + underflow_; }

    /// True for NaN too.
    static LOWDIM_PORTABLE bool may_reach(float floors, float product, float reach) {
        return !(floors - 2 * product > reach);
    }

private:
    float share_;
    float underflow_;
};

/// The order in which points are met: in steps of about the golden ratio of their number. In their own order, each
/// point of a sorted file could be the nearest so far, and need its exact distance.
class Scramble {
public:
    Scramble() = default;
    explicit Scramble(Index rows) : rows_(rows), step_(static_cast<Index>(0.6180339887 * static_cast<double>(rows))) {
        while (std::gcd(step_, rows_) != 1) ++step_;
    }

    LOWDIM_PORTABLE Index operator[](Index position) const { return position * step_ % rows_; }

private:
    Index rows_ = std::numeric_limits<Index>::max();
    Index step_ = 1;
};

}  // namespace lowdim::backend
