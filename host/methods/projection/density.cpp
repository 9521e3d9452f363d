#include "methods/projection/density.hpp"

#include <cmath>

namespace lowdim::methods {
namespace {

double concentration_between(std::span<const double> a, std::span<const double> b) {
    double squares = 0;
    double fourths = 0;
#pragma omp simd reduction(+ : squares, fourths)
    for (std::size_t j = 0; j < a.size(); ++j) {
        const double square = (a[j] - b[j]) * (a[j] - b[j]);
        squares += square;
        fourths += square * square;
    }
    return fourths > 0 ? fourths / squares / squares : 0;
}

}  // namespace

double concentration(Backend& backend, const Samples& samples, const ProjectionOptions& options) {
    constexpr Index kPartners = 4;
    const backend::PartMoments moments = std::move(
        measure(backend, samples, backend::Partition(samples.rows()), backend::Order::columns, options.progress)
            .front());

    // The rows as the projection sees them, in a unit that makes the largest deviation 1.
    backend::Scaling scaling = standardizing(moments);
    std::vector<double> deviations;
    for (Index j = 0; j < samples.columns(); ++j)
        deviations.push_back(options.standardize && scaling[j].gain > 0 ? 1 : deviation_of(moments, j));
    const double unit = std::ranges::max(deviations);
    if (unit == 0) return 0;
    double usual = 0;  // the squared distance between two rows
    double spike = 0;  // and what one cell can add to it
    for (Index j = 0; j < samples.columns(); ++j) {
        auto& [prescale, origin, offset, gain] = scaling[j];
        gain *= deviations[j] / unit;
        usual += 2 * std::pow(deviations[j] / unit, 2);
        for (const double extreme : {moments.columns[j].low, moments.columns[j].high})
            spike = std::max(spike, std::pow((extreme * prescale - origin - offset) * gain, 2));
    }

    double largest = std::pow(spike / (spike + usual), 2);
    const Index count = std::min(samples.rows(), std::clamp<Index>((1 << 19) / samples.columns(), 32, 128));
    const Matrix<double> rows = draw_rows(backend, samples, count, options.seed, scaling);
    for (Index i = 0; i < count; ++i) {
        for (Index step = 1; step <= kPartners; ++step)
            largest = std::max(largest, concentration_between(rows.row(i), rows.row((i + step) % count)));
    }
    return largest;
}

// 1 / density is made whole, so that no device's rounding changes the matrix.
double adequate_density(double density, double concentration) {
    return distortion_variance(density, concentration) <= 3 ? density : 1 / std::floor(3 + 0.5 / concentration + 1e-6);
}

}  // namespace lowdim::methods
