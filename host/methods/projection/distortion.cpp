#include <cmath>
#include <numeric>

#include "lowdim/projection.hpp"
#include "methods/method.hpp"

namespace lowdim {
namespace {

/// The distances between a few rows, in units of `scale` unless that is empty. No square overflows or underflows.
class Distances {
public:
    Distances(Backend& backend, Matrix<double> rows, std::span<const double> scale) : rows_(std::move(rows)) {
        double largest = 0;
        for (Index i = 0; i < rows_.rows(); ++i) {
            const std::span row = rows_.row(i);
            for (std::size_t j = 0; j < scale.size(); ++j) row[j] /= scale[j];
            largest = std::max(largest, largest_magnitude(row));
        }
        prescale_ = methods::prescale_for(largest, Dtype::f64);
        for (Index i = 0; i < rows_.rows() && prescale_ != 1; ++i) methods::multiply(rows_.row(i), prescale_);
        gram_ = backend.multiply({rows_}, backend::transposed(rows_));
    }

    /// A distance from the Gram matrix, unless the rows are too close for it to tell.
    double between(Index a, Index b) const {
        const double lengths = gram_(a, a) + gram_(b, b);
        const double squared = lengths - 2 * gram_(a, b);
        if (squared > std::max(1e-8 * lengths, 1e-280)) return std::sqrt(squared) / prescale_;

        std::vector step(rows_.row(a).begin(), rows_.row(a).end());
        add_multiple(step, -1, rows_.row(b));
        const double closer = methods::prescale_for(largest_magnitude(step), Dtype::f64);
        methods::multiply(step, closer);
        return std::sqrt(dot(step, step)) / closer / prescale_;
    }

private:
    Matrix<double> rows_;
    Matrix<double> gram_;
    double prescale_ = 1;
};

/// Each sampled row serves in about 16 pairs, so that few have to be projected. If that is still costly, it serves in
/// more.
Index rows_for(Index pairs, const Samples& samples) {
    const Index affordable = std::min<Index>((1 << 23) / samples.columns(), 2048);
    const auto with_every_pair = static_cast<Index>(std::sqrt(2 * static_cast<double>(pairs)) + 1.5);
    return std::min(samples.rows(), std::max(std::min(pairs / 8, affordable), with_every_pair));
}

std::vector<Index> random_order(Backend& backend, Index count, std::uint64_t seed) {
    const Matrix<double> keys = backend.normals(seed, stream(Purpose::sampled_pairs, 0), 1, count);
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(keys(0, i), i); });
    return order;
}

/// The scores, as a transform in the precision of `dtype` gives them.
Matrix<double> scores_of(const Device& device, const RandomProjection& model, const Matrix<double>& rows, Dtype dtype) {
    if (dtype == Dtype::f64) return model.transform(device, rows);
    return copy_as<double>(model.transform(device, copy_as<float>(rows)));
}

/// The sampled rows stand in a ring, and each is paired with the next, then with the next but one, and so on.
std::vector<double> changes_of(const Device& device, const RandomProjection& model, const Samples& samples,
                               const DistortionOptions& options) {
    Backend& backend = backend_of(device).on_host();
    const Index count = rows_for(options.pairs, samples);
    Matrix<double> rows =
        draw_rows(backend_of(device), samples, count, options.seed, backend::Scaling(samples.columns()));
    const Distances after(backend, scores_of(device, model, rows, samples.dtype()), {});
    if (model.steps().any()) rows = copy_as<double>(model.steps().apply(device, rows));
    const Distances before(backend, std::move(rows), model.scale());

    const std::vector<Index> ring = random_order(backend, count, options.seed);
    std::vector<double> found;
    for (Index pair = 0; pair < std::min(options.pairs, count * (count - 1) / 2); ++pair) {
        const Index a = ring[pair % count];
        const Index b = ring[(pair + 1 + pair / count) % count];
        if (const double distance = before.between(a, b); distance > 0 && std::isfinite(distance)) {
            found.push_back(std::pow(after.between(a, b) / distance, 2) - 1);
        }
    }
    return found;
}

}  // namespace

Distortion RandomProjection::distortion(const Device& device, const Samples& samples,
                                        const DistortionOptions& options) const {
    require(options.pairs >= 1 && options.pairs <= 1'000'000, "pairs", options.pairs, "from 1 to a million");
    check_reachable(backend_of(device), samples);
    check_columns(samples.columns(), columns());
    if (samples.rows() < 2) return {};
    check_finite(backend_of(device).nearest_to(samples), samples);

    const std::vector<double> changes = changes_of(device, *this, samples, options);
    if (changes.empty()) return {};
    std::vector<double> found = changes;
    for (double& change : found) change = std::abs(change);
    std::ranges::sort(found);
    const auto within = std::ranges::upper_bound(found, eps()) - found.begin();
    return {.pairs = std::ssize(found),
            .median = std::midpoint(found[(found.size() - 1) / 2], found[found.size() / 2]),
            .worst = found.back(),
            .within_eps = static_cast<double>(within) / static_cast<double>(found.size()),
            .changes = changes};
}

}  // namespace lowdim
