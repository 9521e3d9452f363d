#include "support/lle_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace test {
namespace {

using lowdim::Index;

Vector plus_multiple(Vector a, double factor, const Vector& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
    return a;
}

Vector without(Vector vector, const Grid& span) {
    for (const Vector& direction : span) vector = plus_multiple(vector, -dot(vector, direction), direction);
    return vector;
}

Vector unit(const Vector& vector) { return times({vector}, 1 / std::sqrt(dot(vector, vector))).front(); }

/// In place, into the lower triangle.
void cholesky(Grid& a) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            const double rest = a[i][j] - std::inner_product(a[i].data(), a[i].data() + j, a[j].data(), 0.0);
            a[i][j] = j < i ? rest / a[j][j] : std::sqrt(rest);
        }
    }
}

Vector solve(const Grid& factor, Vector x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = (x[i] - std::inner_product(x.data(), x.data() + i, factor[i].data(), 0.0)) / factor[i][i];
    }
    for (std::size_t i = x.size(); i-- > 0;) {
        x[i] /= factor[i][i];
        for (std::size_t j = 0; j < i; ++j) x[j] -= factor[i][j] * x[i];
    }
    return x;
}

std::vector<Index> order_of(const Vector& values) {
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(values[i], i); });
    return order;
}

}  // namespace

double distance(const Vector& a, const Vector& b) {
    double sum = 0;
    for (std::size_t j = 0; j < a.size(); ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
    return std::sqrt(sum);
}

IndexGrid brute_neighbors(const Grid& x, const Grid& queries, Index count) {
    IndexGrid lists;
    for (const Vector& query : queries) {
        Vector distances;
        for (const Vector& row : x) distances.push_back(&row == &query ? INFINITY : distance(row, query));
        lists.push_back(order_of(distances));
        lists.back().resize(count);
    }
    return lists;
}

Grid dense_weights(const Grid& x, const Grid& queries, Index count, double reg) {
    Grid weights;
    for (const std::vector<Index>& list : brute_neighbors(x, queries, count)) {
        Grid steps;
        for (const Index row : list) steps.push_back(plus_multiple(x[row], -1, queries[weights.size()]));
        Grid gram = product(steps, transpose(steps));
        double trace = 0;
        for (Index i = 0; i < count; ++i) trace += gram[i][i];
        for (Index i = 0; i < count; ++i) gram[i][i] += reg * trace;
        cholesky(gram);
        const Vector solved = solve(gram, Vector(count, 1));
        Vector& row = weights.emplace_back(x.size());
        for (Index i = 0; i < count; ++i) row[list[i]] = solved[i] / std::reduce(solved.begin(), solved.end());
    }
    return weights;
}

Grid lle_matrix(const Grid& weights) {
    Grid matrix(weights.size(), Vector(weights.size()));
    for (std::size_t row = 0; row < weights.size(); ++row) {
        Vector residual = weights[row];
        residual[row] -= 1;
        for (std::size_t i = 0; i < residual.size(); ++i) {
            if (residual[i] != 0) matrix[i] = plus_multiple(matrix[i], residual[i], residual);
        }
    }
    return matrix;
}

Grid bottom_span(Grid matrix, Index count) {
    for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i][i] += 1e-12;
    cholesky(matrix);
    Grid span = cloud(count, std::ssize(matrix));
    for (double change = 1; change > 1e-9;) {
        Grid next{unit(Vector(matrix.size(), 1))};
        for (const Vector& vector : span) next.push_back(unit(without(without(solve(matrix, vector), next), next)));
        next.erase(next.begin());
        const Grid before = std::exchange(span, next);
        change = outside_span(before, span);
    }
    return span;
}

double outside_span(const Grid& vectors, const Grid& span) {
    double largest = 0;
    for (const Vector& vector : vectors) {
        const Vector rest = without(vector, span);
        if (!(dot(rest, rest) <= largest)) largest = dot(rest, rest);
    }
    return std::sqrt(largest);
}

double spearman(const Vector& a, const Vector& b) {
    const auto centred_ranks = [](const Vector& values) {
        Vector ranks(values.size());
        double rank = (1 - static_cast<double>(values.size())) / 2;
        for (const Index i : order_of(values)) ranks[i] = rank++;
        return unit(ranks);
    };
    return dot(centred_ranks(a), centred_ranks(b));
}

}  // namespace test
