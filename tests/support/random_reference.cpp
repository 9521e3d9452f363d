#include "support/random_reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace test {
namespace {

using lowdim::Index;

std::array<std::uint32_t, 4> philox(std::uint64_t key, std::uint64_t position, std::uint64_t stream) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    const auto high = [](std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); };
    std::array x{low(position), high(position), low(stream), high(stream)};
    for (std::uint32_t round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
        const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
        x = {high(second) ^ x[1] ^ (low(key) + round * 0x9E3779B9), low(second),
             high(first) ^ x[3] ^ (high(key) + round * 0xBB67AE85), low(first)};
    }
    return x;
}

/// Sylvester's matrix of twice an order is [H H; H −H].
Vector times_sylvester(const Vector& x) {  // NOLINT(misc-no-recursion)
    if (x.size() == 1) return x;
    const Index half = std::ssize(x) / 2;
    const Vector a = times_sylvester({x.begin(), x.begin() + half});
    const Vector b = times_sylvester({x.begin() + half, x.end()});
    Vector y(x.size());
    for (Index j = 0; j < half; ++j) std::tie(y[j], y[half + j]) = std::pair(a[j] + b[j], a[j] - b[j]);
    return y;
}

}  // namespace

Vector philox_normals(std::uint64_t seed, std::uint64_t stream, Index count) {
    Vector result;
    for (Index j = 0; j < count; ++j) {
        const auto words = philox(seed, j / 4, stream);
        const double radius = std::sqrt(-2 * std::log((words[j & 2] + 0.5) / 4294967296.0));
        const double angle = 2 * std::numbers::pi * (words[(j & 2) + 1] + 0.5) / 4294967296.0;
        result.push_back(radius * (j % 2 == 0 ? std::cos(angle) : std::sin(angle)));
    }
    return result;
}

Grid gaussian_matrix(std::uint64_t seed, Index rows, Index columns) {
    Grid matrix(rows, Vector(columns));
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j) {
            const auto words = philox(seed, j / 4, (6ULL << 56) + i);
            const double u = std::ldexp(static_cast<float>(words[j & 2] / 2 | 1), -31);
            const double angle = std::numbers::pi * (std::ldexp(words[(j & 2) + 1], -31) - 0.25);
            matrix[i][j] = std::sqrt(-2 * std::log(u) / static_cast<double>(rows)) *
                           (j % 2 == 0 ? std::cos(angle) : std::sin(angle));
        }
    }
    return matrix;
}

Grid sparse_matrix(std::uint64_t seed, Index rows, Index columns, double density) {
    Grid matrix(rows, Vector(columns));
    for (Index i = 0; i < rows; ++i) {
        Index column = -1;
        for (Index n = 0;; ++n) {
            const auto words = philox(seed, n / 2, (7ULL << 56) + i);
            const std::uint32_t low = words[n % 2 * 2];
            const double u = std::ldexp(words[n % 2 * 2 + 1], -32) + std::ldexp(low, -64);
            column += 1 + static_cast<Index>(std::min(std::log(u) / std::log1p(-density), 1e12));
            if (column >= columns) break;
            matrix[i][column] = (low % 2 == 0 ? 1 : -1) / std::sqrt(static_cast<double>(rows) * density);
        }
    }
    return matrix;
}

Grid hadamard_scores(std::uint64_t seed, const Grid& x, Index count) {
    Index order = 128;
    while (order < std::max(std::ssize(x.front()), count)) order *= 2;
    const auto word = [&](std::uint64_t stream, Index j) { return philox(seed, j / 4, (11ULL << 56) + stream)[j % 4]; };
    std::vector<std::pair<std::uint32_t, Index>> places;
    for (Index j = 0; j < order; ++j) places.emplace_back(word(1, j), j);
    std::ranges::sort(places);

    Grid scores;
    for (Vector row : x) {
        row.resize(order);
        for (const int round : {0, 1}) {
            for (Index j = 0; j < order; ++j) row[j] *= (word(0, j) >> round) % 2 == 0 ? 1 : -1;
            row = times_sylvester(row);
        }
        scores.emplace_back();
        for (Index k = 0; k < count; ++k) scores.back().push_back(row[places[k].second] / std::sqrt(order * count));
    }
    return scores;
}

Grid hadamard_matrix(std::uint64_t seed, Index rows, Index columns) {
    Grid identity(columns, Vector(columns));
    for (Index j = 0; j < columns; ++j) identity[j][j] = 1;
    return transpose(hadamard_scores(seed, identity, rows));
}

}  // namespace test
