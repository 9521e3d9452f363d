#include "cpu/algebra/tridiagonal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/lapack.hpp"

namespace lowdim::cpu {
namespace {

/// So many bisections run side by side, which hides the latency of their divisions.
constexpr Index kBisections = 32;

/// The eigenvalues that have `first`, `first` + 1, ... others above them. T − x has as many negative pivots as T has
/// eigenvalues below x. A pivot of 0 makes the next one −∞, which counts for the two.
LOWDIM_VECTORIZED std::array<double, kBisections> bisect(std::span<const double> diagonal, const double* squares,
                                                         Index first) {
    std::array<double, kBisections> middles{};
    for (int level = 1; level <= 58; ++level) {
        std::array<double, kBisections> quotients{};
        std::array<double, kBisections> above{};
        for (std::size_t i = 0; i < diagonal.size(); ++i) {
#pragma omp simd
            for (Index k = 0; k < kBisections; ++k) {
                const double pivot = (diagonal[i] - middles[k]) - quotients[k];
                above[k] += std::copysign(0.5, pivot) + 0.5;
                quotients[k] = squares[i] / pivot;
            }
        }
        const double step = std::ldexp(1.0, -level);
        for (Index k = 0; k < kBisections; ++k) middles[k] += above[k] > static_cast<double>(first + k) ? step : -step;
    }
    return middles;
}

}  // namespace

Tridiagonal::Tridiagonal(std::vector<double> diagonal, std::vector<double> off_diagonal)
    : diagonal_(std::move(diagonal)), off_diagonal_(std::move(off_diagonal)) {
    const double largest = std::max(largest_magnitude(diagonal_), largest_magnitude(off_diagonal_));
    exponent_ = largest > 0 ? std::ilogb(largest) + 3 : 0;
    is_zero_ = largest == 0;
    for (double& entry : diagonal_) entry = std::ldexp(entry, -exponent_);
    for (double& entry : off_diagonal_) {
        entry = std::ldexp(entry, -exponent_);
        squares_.push_back(std::max(entry * entry, 1e-200));
    }
}

std::vector<double> Tridiagonal::values(Index count, int threads) const {
    const Index groups = divide_up(count, kBisections);
    std::vector<double> found(groups * kBisections);
    const int workers = workers_for(64 * count * std::ssize(diagonal_), threads);
    share_out(is_zero_ ? 0 : groups, workers, [&](int, Index begin, Index end) {
        for (Index first = begin * kBisections; first < end * kBisections; first += kBisections)
            std::ranges::copy(bisect(diagonal_, squares_.data(), first), &found[first]);
    });
    found.resize(count);
    for (double& value : found) value = std::ldexp(value, exponent_);
    return found;
}

// T − λ is factored from the top down and from the bottom up. The vector is largest about where the two factorisations
// come closest to meeting in a pivot of 0, and each gives its entries on one side of that twist.
void Tridiagonal::find_vector(double value, std::span<double> vector, std::span<double> scratch) const {
    const Index last = std::ssize(diagonal_) - 1;
    const auto nonzero = [](double pivot) { return std::abs(pivot) < 1e-60 ? 1e-60 : pivot; };
    const std::span down = vector;
    const std::span up = scratch;
    down[0] = nonzero(diagonal_[0] - value);
    up[last] = nonzero(diagonal_[last] - value);
    for (Index i = 1; i <= last; ++i) {
        down[i] = nonzero((diagonal_[i] - value) - squares_[i - 1] / down[i - 1]);
        up[last - i] = nonzero((diagonal_[last - i] - value) - squares_[last - i] / up[last - i + 1]);
    }
    const auto mismatch = [&](Index i) { return std::abs(down[i] + up[i] - (diagonal_[i] - value)); };
    Index twist = 0;
    for (Index i = 1; i <= last; ++i) twist = mismatch(i) < mismatch(twist) ? i : twist;

    // Subnormal numbers would slow all that follows.
    const auto flushed = [](double entry) { return std::abs(entry) < 1e-130 ? 0 : entry; };
    vector[twist] = 1;
    for (Index i = twist - 1; i >= 0; --i) vector[i] = flushed(-off_diagonal_[i] / down[i] * vector[i + 1]);
    for (Index i = twist + 1; i <= last; ++i) vector[i] = flushed(-off_diagonal_[i - 1] / up[i] * vector[i - 1]);
}

// Two vectors overlap by about the rounding over the gap between their values. CholeskyQR takes that away, and so adds
// only the rounding to their residuals.
std::optional<Matrix<double>> Tridiagonal::vectors(std::span<const double> values, int threads) const {
    const auto are_close = [&](double a, double b) { return std::ldexp(a - b, -exponent_) < 1e-11; };
    if (std::ranges::adjacent_find(values, are_close) != values.end()) return std::nullopt;
    Matrix<double> found(std::ssize(values), std::ssize(diagonal_));
    share_out(found.rows(), workers_for(16 * found.rows() * found.columns(), threads),
              [&](int, Index begin, Index end) {
                  std::vector<double> scratch(diagonal_.size());
                  for (Index k = begin; k < end; ++k)
                      find_vector(std::ldexp(values[k], -exponent_), found.row(k), scratch);
              });
    Matrix<double> gram(found.rows(), found.rows());
    return lapack::cholesky_qr(found, gram, threads) ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace lowdim::cpu
