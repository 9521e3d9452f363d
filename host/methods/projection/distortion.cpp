#include <cmath>
#include <numeric>

#include "backend/host_matrix.hpp"
#include "lowdim/projection.hpp"
#include "methods/checks.hpp"
#include "methods/streams.hpp"

namespace lowdim {
namespace {

/// A sampled row is paired with this many of those after it, so that few rows have to be projected.
constexpr Index kPartners = 8;

/// The distance between two rows, in units of `scale` unless that is empty. No square overflows or underflows.
template <Real T>
double distance(std::span<const T> a, std::span<const T> b, std::span<const double> scale) {
    const auto half_step = [&](std::size_t j) { return (0.5 * a[j] - 0.5 * b[j]) / (scale.empty() ? 1 : scale[j]); };
    double largest = 0;
    for (std::size_t j = 0; j < a.size(); ++j) largest = std::max(largest, std::abs(half_step(j)));
    if (largest == 0) return 0;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t j = 0; j < a.size(); ++j) sum += (half_step(j) / largest) * (half_step(j) / largest);
    return 2 * largest * std::sqrt(sum);
}

/// `count` different rows, exactly as they are stored, in a random order.
template <Real T>
Matrix<T> sample_rows(backend::Backend& backend, const Samples& samples, Index count, std::uint64_t seed) {
    const backend::Partition partition({count, samples.rows() - count, 0}, seed);
    const Matrix<double> in_order =
        backend.maps->gather({samples, partition, backend::Partition::kTraining, backend::Scaling(samples.columns())});
    const Matrix<double> keys = backend.random->normals(seed, stream(methods::Purpose::sampled_pairs, 0), 1, count);
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index i) { return keys(0, i); });

    Matrix<T> shuffled(count, samples.columns());
    for (Index i = 0; i < count; ++i) std::ranges::copy(in_order.row(order[i]), shuffled.row(i).begin());
    return shuffled;
}

/// The rows stand in a ring, and each is paired with the next, then with the next but one, and so on.
template <Real T>
std::vector<double> distortions(const Device& device, const RandomProjection& model, const Samples& samples,
                                const DistortionOptions& options) {
    const Index count = std::min(samples.rows(), std::max(options.pairs / kPartners + 1, 2 * kPartners + 1));
    const Matrix<T> rows = sample_rows<T>(device.backend(), samples, count, options.seed);
    const Matrix<T> scores = model.transform(device, rows);
    std::vector<double> found;
    for (Index pair = 0; pair < std::min(options.pairs, count * (count - 1) / 2); ++pair) {
        const Index a = pair % count;
        const Index b = (a + 1 + pair / count) % count;
        const double before = distance(rows.row(a), rows.row(b), model.scale());
        if (before == 0) continue;
        const double ratio = distance(scores.row(a), scores.row(b), {}) / before;
        found.push_back(std::abs(ratio * ratio - 1));
    }
    return found;
}

}  // namespace

Distortion RandomProjection::distortion(const Device& device, const Samples& samples,
                                        const DistortionOptions& options) const {
    methods::require(options.pairs >= 1, "pairs", options.pairs, "at least 1");
    methods::check_reachable(device.backend(), samples);
    methods::check_columns(samples.columns(), columns());
    if (samples.rows() < 2) return {};
    methods::check_finite(device.backend(), samples);

    std::vector<double> found = samples.dtype() == Dtype::f32 ? distortions<float>(device, *this, samples, options)
                                                              : distortions<double>(device, *this, samples, options);
    if (found.empty()) return {};
    std::ranges::sort(found);
    const auto within = std::ranges::upper_bound(found, eps()) - found.begin();
    return {.pairs = std::ssize(found),
            .median = std::midpoint(found[(found.size() - 1) / 2], found[found.size() / 2]),
            .worst = found.back(),
            .within_eps = static_cast<double>(within) / static_cast<double>(found.size())};
}

}  // namespace lowdim
