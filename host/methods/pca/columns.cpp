#include "methods/pca/columns.hpp"

#include <cmath>
#include <limits>

namespace lowdim::methods::pca {
namespace {

double square(double x) { return x * x; }

/// A stored value is off by half a unit in its last place, and by several more in the part that varies, if that was
/// computed.
double rounding_variance(const backend::ColumnScale& standard, Dtype dtype) {
    const double epsilon =
        dtype == Dtype::f32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    return square(epsilon * (standard.origin + standard.offset) * standard.gain / 2) + square(16 * epsilon);
}

}  // namespace

Columns::Columns(const backend::PartMoments& moments, Dtype stored_as, bool standardize, bool is_centred)
    : rows(moments.rows),
      effective_rows(static_cast<double>(moments.rows)),
      dtype(stored_as),
      is_fine(!is_centred || outruns_float64_products(moments, stored_as)),
      standard(standardizing(moments)),
      working(standard) {
    for (Index j = 0; j < size(); ++j) {
        deviations.push_back(standardize ? static_cast<double>(standard[j].gain > 0) : deviation_of(moments, j));
    }
    if (const double largest = std::ranges::max(deviations); largest > 0) unit = std::ldexp(1.0, std::ilogb(largest));

    // Noise has its largest eigenvalue this far above its variance (Marchenko and Pastur).
    const double spread = square(1 + std::sqrt(static_cast<double>(size()) / static_cast<double>(rows)));
    for (Index j = 0; j < size(); ++j) {
        deviations[j] /= unit;
        working[j].gain *= deviations[j];
        rounding.push_back(spread * rounding_variance(standard[j], dtype));
        total_variance += square(deviations[j]);
        if (deviations[j] == 0) continue;
        smallest_deviation = std::min(smallest_deviation, deviations[j]);
        most_axes = std::min(most_axes + 1, is_centred ? rows - 1 : rows);
    }
}

bool Columns::resolve(const Axes& axes, Index count, double share) const {
    count = std::min(count, most_axes);
    if (count == 0) return true;
    if (count > std::ssize(axes.values)) return false;
    double stored = 0;
    for (Index j = 0; j < size(); ++j) stored = std::max(stored, rounding[j] * square(deviations[j]));
    return axes.values[count - 1] > stored + share * axes.values.front();
}

bool Columns::lose(const Axes& axes, Index count, bool of_z_scores) const {
    if (!is_fine && (of_z_scores || !graded())) return false;
    return count_above(axes, kLeastShare) < std::min(count, most_axes);
}

Axes Columns::above_rounding(const Axes& axes, bool of_z_scores) const {
    Matrix<double> directions = axes.vectors(std::ssize(axes.values));
    std::vector<double> kept;
    for (Index k = 0; k < directions.rows(); ++k) {
        double stored = 0;
        for (Index j = 0; j < size(); ++j) {
            stored += rounding[j] * square(directions(k, j) * (of_z_scores ? 1 : deviations[j]));
        }
        if (axes.values[k] <= stored) continue;
        if (std::ssize(kept) < k) std::ranges::copy(directions.row(k), directions.row(std::ssize(kept)).begin());
        kept.push_back(axes.values[k]);
    }
    return axes_from(std::move(kept), std::move(directions));
}

}  // namespace lowdim::methods::pca
