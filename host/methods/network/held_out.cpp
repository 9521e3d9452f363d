#include "methods/network/held_out.hpp"

#include <cmath>
#include <numeric>

namespace lowdim::methods {

HeldOutError::HeldOutError(const SplitData& data)
    : basis_(std::ssize(data.noise)), room_(data.noise.size(), 1), curve_{data.validation().trace()} {
    for (const double noise : data.noise) weights_.push_back(noise > 0 ? 1 / std::sqrt(noise) : 0);
    for (const Index j : data.screening.independent_columns) weights_[j] = 0;
    const auto start = [&](const SecondMoments& moments) {
        std::vector<double> squares = moments.diagonal();
        for (std::size_t j = 0; j < squares.size(); ++j) squares[j] *= weights_[j] * weights_[j];
        return Sums{squares, squares, squares};
    };
    training_ = start(data.training());
    validation_ = start(data.validation());

    const double total = std::reduce(validation_.zz.begin(), validation_.zz.end());
    if (total == 0) {
        attainable_ = curve_.front();
        return;
    }
    unit_ = curve_.front() / total;
    if (data.noise_is_measured) attainable_ = unit_ * static_cast<double>(support_of(weights_).size());
}

void HeldOutError::probe(std::span<const double> decoder, std::span<double> vector) {
    constexpr double kLeastShare = 0.1;
    std::vector<double> direction(decoder.size());
    double counted = 0;
    for (std::size_t j = 0; j < decoder.size(); ++j) {
        direction[j] = decoder[j] * weights_[j];
        if (weights_[j] > 0) counted += decoder[j] * decoder[j];
    }
    counts_.push_back(unit_ > 0 && counted > kLeastShare * dot(decoder, decoder));
    if (!counts_.back()) return;
    for (int pass = 0; pass < 2; ++pass) orthonormalize(direction, basis_.view());
    basis_.push(direction);
    std::ranges::transform(direction, weights_, vector.begin(), std::multiplies());
}

bool HeldOutError::add(std::span<const double> training_product, std::span<const double> validation_product) {
    if (!counts_[curve_.size() - 1]) {
        curve_.push_back(curve_.back());
        return false;
    }
    update(training_product, training_);
    update(validation_product, validation_);
    const std::span direction = basis_.view().row(used_++);
    for (std::size_t j = 0; j < room_.size(); ++j) room_[j] -= direction[j] * direction[j];
    curve_.push_back(unit_ * error());
    return true;
}

// With S the weighted second moments and q the new direction, r loses q (q·z). That needs only S q.
void HeldOutError::update(std::span<const double> product, Sums& sums) const {
    const std::span direction = basis_.view().row(used_);
    std::vector<double> weighted(direction.size());
    std::ranges::transform(product, weights_, weighted.begin(), std::multiplies());
    const double variance = dot(direction, weighted);
    std::vector<double> left = weighted;
    remove_projection(left, basis_.view().slice_rows(0, used_));
    for (std::size_t j = 0; j < direction.size(); ++j) {
        sums.zr[j] -= direction[j] * weighted[j];
        sums.rr[j] += direction[j] * (direction[j] * variance - 2 * left[j]);
    }
}

// Fitted to a row's other cells, the nodes predict p = zⱼ − rⱼ / (1 − Pⱼⱼ). From few columns p is itself noisy, which
// hides weak directions. Shrinking it by its slope on the training rows mends that, but makes a useless node cost
// nothing. So it is shrunk half the way.
double HeldOutError::error() const {
    double total = 0;
    for (std::size_t j = 0; j < room_.size(); ++j) {
        if (room_[j] < 1e-9) {
            total += validation_.zz[j];
            continue;
        }
        const auto errors = [&](const Sums& sums) {
            return std::array{sums.zz[j], sums.zr[j] / room_[j], sums.rr[j] / room_[j] / room_[j]};
        };
        const auto [zz, ze, ee] = errors(training_);
        const double spread = zz - 2 * ze + ee;
        const double shrink = spread > 0 ? std::clamp((ee - ze) / spread, 0.0, 1.0) / 2 : 0;
        const auto [held_zz, held_ze, held_ee] = errors(validation_);
        const double kept = 1 - shrink;
        total += std::max(shrink * shrink * held_zz + 2 * shrink * kept * held_ze + kept * kept * held_ee, 0.0);
    }
    return total;
}

}  // namespace lowdim::methods
