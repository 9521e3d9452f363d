#include "support/pca_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace test {
namespace {

using lowdim::Index;
using std::size_t;
using std::numbers::pi;

void rotate(Vector& a, Vector& b, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (size_t j = 0; j < a.size(); ++j) {
        const double turned = cosine * a[j] - sine * b[j];
        b[j] = sine * a[j] + cosine * b[j];
        a[j] = turned;
    }
}

/// Rotates pairs of rows until all are orthogonal, and returns the product of the rotations.
Grid orthogonalize(Grid& a) {
    Grid rotation = identity(std::ssize(a));
    bool rotated = true;
    for (int sweep = 0; sweep < 40 && std::exchange(rotated, false); ++sweep) {
        for (size_t p = 0; p < a.size(); ++p) {
            for (size_t q = p + 1; q < a.size(); ++q) {
                const double pp = dot(a[p], a[p]);
                const double qq = dot(a[q], a[q]);
                const double pq = dot(a[p], a[q]);
                if (std::abs(pq) <= 1e-14 * std::sqrt(pp) * std::sqrt(qq)) continue;
                rotated = true;
                const double angle = std::atan(2 * pq / (qq - pp)) / 2;
                rotate(a[p], a[q], angle);
                rotate(rotation[p], rotation[q], angle);
            }
        }
    }
    return rotation;
}

/// Entry i of the k-th of the orthonormal cosines on `size` points, of which only the 0th has a mean.
double cosine(Index k, Index i, Index size) {
    const auto n = static_cast<double>(size);
    return std::sqrt((k == 0 ? 1 : 2) / n) * std::cos(pi * static_cast<double>(k * (2 * i + 1) % (4 * size)) / (2 * n));
}

}  // namespace

Grid scaled(const Grid& x, bool standardize) {
    if (standardize) return z_scores(x, x);
    const Vector mean = means(x);
    Grid centred = x;
    for (Vector& row : centred) std::ranges::transform(row, mean, row.begin(), std::minus());
    return centred;
}

Eigenpairs principal_axes(const Grid& centred) {
    const bool wide = centred.front().size() > centred.size();
    Grid a = wide ? centred : transpose(centred);
    const Grid rotation = orthogonalize(a);

    std::vector<size_t> order(a.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](size_t k) { return dot(a[k], a[k]); });
    Eigenpairs axes;
    for (const size_t k : order) {
        const Vector& direction = wide ? a[k] : rotation[k];
        const double peak = largest_difference(direction, Vector(direction.size()));
        const double largest =
            *std::ranges::find_if(direction, [&](double value) { return std::abs(value) >= peak * (1 - 1e-4); });
        axes.values.push_back(dot(a[k], a[k]) / static_cast<double>(centred.size() - 1));
        axes.vectors.push_back(
            times({direction}, std::copysign(1 / std::sqrt(dot(direction, direction)), largest)).front());
    }
    return axes;
}

Grid with_singular_values(Index rows, Index columns, const Vector& singular_values) {
    Grid x(rows, Vector(columns));
    for (Index k = 0; k < std::ssize(singular_values); ++k) {
        Vector right;
        for (Index j = 0; j < columns; ++j) right.push_back(cosine(k, j, columns));
        for (Index i = 0; i < rows; ++i) {
            const double left = singular_values[k] * cosine(k + 1, i, rows);
            for (Index j = 0; j < columns; ++j) x[i][j] += left * right[j];
        }
    }
    return x;
}

Index minka_count(const Vector& variances, Index rows) {
    const auto n = static_cast<double>(rows);
    const auto d = static_cast<double>(variances.size());
    Vector evidence;
    for (Index count = 1; count < std::ssize(variances); ++count) {
        const auto k = static_cast<double>(count);
        const double noise = std::accumulate(variances.begin() + count, variances.end(), 0.0) / (d - k);
        const double m = d * k - k * (k + 1) / 2;
        double sum = -k * std::numbers::ln2 - n * (d - k) / 2 * std::log(noise) + (m + k) / 2 * std::log(2 * pi) -
                     k / 2 * std::log(n);
        for (Index i = 0; i < count; ++i) {
            const double half = (d - static_cast<double>(i)) / 2;
            sum += std::lgamma(half) - half * std::log(pi) - n / 2 * std::log(variances[i]);
            for (Index j = i + 1; j < std::ssize(variances); ++j) {
                const double fitted = j < count ? variances[j] : noise;
                sum -= std::log(n * (1 / fitted - 1 / variances[i]) * (variances[i] - variances[j])) / 2;
            }
        }
        evidence.push_back(sum);
    }
    return std::ranges::max_element(evidence) - evidence.begin() + 1;
}

Grid identity(Index size) {
    Grid result(size, Vector(size));
    for (Index i = 0; i < size; ++i) result[i][i] = 1;
    return result;
}

}  // namespace test
