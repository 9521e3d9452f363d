#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace test {
namespace {

using lowdim::Index;
using std::size_t;

Grid normals(Index rows, Index columns, std::mt19937& engine) {
    std::normal_distribution<double> normal;
    Grid x(rows, Vector(columns));
    for (Vector& row : x) std::ranges::generate(row, [&] { return normal(engine); });
    return x;
}

void rotate(double& a, double& b, double angle) {
    const double turned = std::cos(angle) * a - std::sin(angle) * b;
    b = std::sin(angle) * a + std::cos(angle) * b;
    a = turned;
}

/// What the first `nodes` nodes leave of a row.
Vector error_of(const Vector& row, const Weights& weights, size_t nodes) {
    Vector error = row;
    for (size_t node = 0; node < nodes; ++node) {
        const double hidden = dot(weights.u[node], row);
        for (size_t j = 0; j < row.size(); ++j) error[j] -= hidden * weights.v[node][j];
    }
    return error;
}

}  // namespace

Grid cloud(Index rows, Index columns, unsigned seed) {
    std::mt19937 engine(seed);
    return normals(rows, columns, engine);
}

Grid low_rank(Index rows, Index columns, Index rank, double noise, unsigned seed) {
    std::mt19937 engine(seed);
    Grid loadings = normals(rank, columns, engine);
    for (Index k = 0; k < rank; ++k) {
        for (double& value : loadings[k]) value /= 1 + 0.3 * static_cast<double>(k);
    }
    Grid x = product(normals(rows, rank, engine), loadings);
    const Grid errors = normals(rows, columns, engine);
    for (Index j = 0; j < columns; ++j) {
        double variance = 0;
        for (const Vector& loading : loadings) variance += loading[j] * loading[j];
        for (Index i = 0; i < rows; ++i) x[i][j] += noise * std::sqrt(variance) * errors[i][j];
    }
    return x;
}

Grid awkward(Index rows, Index columns) {
    Grid x = low_rank(rows, columns, std::min<Index>(columns, 4), 0.5);
    for (Vector& row : x) {
        for (Index j = 0; j < columns; ++j) row[j] = (row[j] + (j % 2 == 0 ? 250 : -7)) * std::pow(10.0, j % 5 - 2);
    }
    return x;
}

Grid times(Grid x, double factor) {
    for (Vector& row : x) {
        for (double& value : row) value *= factor;
    }
    return x;
}

Grid rows_in(const Grid& x, const std::vector<lowdim::Part>& parts, lowdim::Part part) {
    Grid picked;
    for (size_t i = 0; i < x.size(); ++i) {
        if (parts[i] == part) picked.push_back(x[i]);
    }
    return picked;
}

double largest_difference(const Vector& a, const Vector& b) {
    if (a.size() != b.size()) return INFINITY;
    double largest = 0;
    for (size_t i = 0; i < a.size(); ++i) {
        if (std::isnan(a[i] - b[i])) return INFINITY;
        largest = std::max(largest, std::abs(a[i] - b[i]));
    }
    return largest;
}

double largest_difference(const Grid& a, const Grid& b) {
    if (a.size() != b.size()) return INFINITY;
    double largest = 0;
    for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, largest_difference(a[i], b[i]));
    return largest;
}

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Grid transpose(const Grid& a) {
    Grid result(a.front().size(), Vector(a.size()));
    for (size_t i = 0; i < a.size(); ++i) {
        for (size_t j = 0; j < a[i].size(); ++j) result[j][i] = a[i][j];
    }
    return result;
}

Grid product(const Grid& a, const Grid& b) {
    const Grid columns = transpose(b);
    Grid result(a.size());
    for (size_t i = 0; i < a.size(); ++i) {
        for (const Vector& column : columns) result[i].push_back(dot(a[i], column));
    }
    return result;
}

Vector means(const Grid& x) {
    Vector result;
    for (const Vector& column : transpose(x)) {
        double sum = 0;
        for (const double value : column) sum += value - column.front();
        result.push_back(column.front() + sum / static_cast<double>(x.size()));
    }
    return result;
}

Vector deviations(const Grid& x) {
    const Vector mean = means(x);
    Vector result(mean.size());
    for (size_t j = 0; j < mean.size(); ++j) {
        for (const Vector& row : x) result[j] += (row[j] - mean[j]) * (row[j] - mean[j]);
        result[j] = std::sqrt(result[j] / static_cast<double>(x.size()));
    }
    return result;
}

Grid z_scores(const Grid& x, const Grid& fitted) {
    const Vector mean = means(fitted);
    const Vector deviation = deviations(fitted);
    Grid z = x;
    for (Vector& row : z) {
        for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - mean[j]) / (deviation[j] > 0 ? deviation[j] : 1);
    }
    return z;
}

Grid second_moments(const Grid& x) { return times(product(transpose(x), x), 1 / static_cast<double>(x.size())); }

Eigenpairs eigenpairs(Grid symmetric) {
    Grid& a = symmetric;
    const size_t size = a.size();
    Grid vectors(size, Vector(size));
    for (size_t i = 0; i < size; ++i) vectors[i][i] = 1;
    for (bool rotated = true; std::exchange(rotated, false);) {
        for (size_t p = 0; p < size; ++p) {
            for (size_t q = p + 1; q < size; ++q) {
                if (std::abs(a[p][q]) < 1e-14) continue;
                rotated = true;
                const double angle = std::atan(2 * a[p][q] / (a[q][q] - a[p][p])) / 2;
                for (size_t k = 0; k < size; ++k) rotate(a[k][p], a[k][q], angle);
                for (size_t k = 0; k < size; ++k) {
                    rotate(a[p][k], a[q][k], angle);
                    rotate(vectors[p][k], vectors[q][k], angle);
                }
            }
        }
    }

    std::vector<size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](size_t i, size_t j) { return a[i][i] > a[j][j]; });
    Eigenpairs pairs;
    for (const size_t i : order) {
        const double largest = std::ranges::max(vectors[i], {}, [](double value) { return std::abs(value); });
        pairs.values.push_back(a[i][i]);
        pairs.vectors.push_back(times({vectors[i]}, largest < 0 ? -1 : 1).front());
    }
    return pairs;
}

Vector mse_curve(const Grid& z, const Weights& weights) {
    Vector curve(weights.u.size() + 1);
    for (size_t nodes = 0; nodes < curve.size(); ++nodes) {
        for (const Vector& row : z) {
            const Vector error = error_of(row, weights, nodes);
            curve[nodes] += dot(error, error) / static_cast<double>(z.size());
        }
    }
    return curve;
}

void train_last_node(const Grid& z, Weights& weights, double rate, Index batch_size, Index epochs) {
    for (Index epoch = 0; epoch < epochs; ++epoch) {
        for (Index first = 0; first < std::ssize(z); first += batch_size) {
            Vector u = weights.u.back();
            Vector v = weights.v.back();
            for (Index i = first; i < std::min(first + batch_size, std::ssize(z)); ++i) {
                const Vector error = error_of(z[i], weights, weights.u.size());
                const double hidden = dot(weights.u.back(), z[i]);
                const double back = dot(weights.v.back(), error);
                for (size_t j = 0; j < u.size(); ++j) {
                    u[j] += rate * back * z[i][j];
                    v[j] += rate * hidden * error[j];
                }
            }
            weights.u.back() = u;
            weights.v.back() = v;
        }
    }
}

}  // namespace test
