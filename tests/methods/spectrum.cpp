#include <cmath>

#include "support/harness.hpp"

namespace test {
namespace {

std::pair<Index, bool> dimension_of(const Vector& eigenvalues, Index rows = 10'000) {
    const auto [dimension, clear] = estimate_dimension(eigenvalues, rows);
    return {dimension, clear};
}

}  // namespace

TEST_CASE("eigenpairs match Jacobi's, signs included", "[spectrum]") {
    const Index size = GENERATE(1, 2, 33);
    const Grid matrix = second_moments(low_rank(100, size, size, 0.5));
    const Eigenpairs expected = eigenpairs(matrix);
    Data<double> data(matrix, Place::host, 3);

    const Index vectors = GENERATE_COPY(Index{0}, size / 2, size);
    const Spectrum spectrum = decompose(device(), data.view(), vectors);
    CHECK(largest_difference(spectrum.eigenvalues, expected.values) < 1e-11);
    CHECK(largest_difference(to_grid(spectrum.eigenvectors),
                             Grid(expected.vectors.begin(), expected.vectors.begin() + vectors)) < 1e-9);
    CHECK(data.current() == matrix);
}

TEST_CASE("the top of a large spectrum is right, however its values crowd", "[spectrum]") {
    constexpr Index kSize = 150;
    const auto [name, value_at] = GENERATE(table<std::string, double (*)(double)>({
        {"falling", [](double k) { return 1 / (1 + k); }},
        {"graded", [](double k) { return std::pow(0.5, k); }},
        {"negative", [](double k) { return -1 - k; }},
        {"in close pairs", [](double k) { return 200 - std::floor(k / 2) - 1e-7 * k; }},
        {"in equal threes", [](double k) { return 200 - std::floor(k / 3); }},
        {"of rank 1", [](double k) { return k == 0 ? 1e-290 : 0; }},
        {"huge", [](double k) { return 1e290 / (1 + k); }},
        {"zero", [](double) { return 0.0; }},
    }));
    const int reflections = GENERATE(0, 3);
    const Index count = GENERATE(1, 40);
    CAPTURE(name, reflections, count);
    const double unit = std::max({std::abs(value_at(0)), std::abs(value_at(kSize - 1)), 1e-300});
    Vector expected;
    Grid matrix(kSize, Vector(kSize));
    for (Index k = 0; k < kSize; ++k) matrix[k][k] = expected.emplace_back(value_at(static_cast<double>(k)) / unit);
    for (const Vector& v : cloud(reflections, kSize)) {
        Grid mirror = times(product(transpose({v}), {v}), -2 / dot(v, v));
        for (Index k = 0; k < kSize; ++k) mirror[k][k] += 1;
        matrix = product(mirror, product(matrix, mirror));
    }

    const Spectrum spectrum = decompose(device(), Data<double>(times(matrix, unit)).view(), count);
    CHECK(largest_difference(times({spectrum.eigenvalues}, 1 / unit), {expected}) < 1e-14);
    const Grid vectors = to_grid(spectrum.eigenvectors);
    Grid stretched;
    Grid identity(count, Vector(count));
    for (Index k = 0; k < count; ++k) {
        stretched.push_back(times({vectors[k]}, expected[k]).front());
        identity[k][k] = 1;
    }
    CHECK(largest_difference(product(vectors, matrix), stretched) < 1e-14);
    CHECK(largest_difference(product(vectors, transpose(vectors)), identity) < 1e-14);
}

TEST_CASE("a matrix in extreme units has the same eigenvectors", "[spectrum]") {
    const Grid matrix = second_moments(low_rank(100, 40, 40, 0.5));
    const Eigenpairs expected = eigenpairs(matrix);
    const double unit = GENERATE(1e-290, 1e290);
    const Spectrum spectrum = decompose(device(), Data<double>(times(matrix, unit)).view());
    CHECK(largest_difference(times({spectrum.eigenvalues}, 1 / unit), {expected.values}) < 1e-11);
    CHECK(largest_difference(to_grid(spectrum.eigenvectors), expected.vectors) < 1e-9);
}

TEST_CASE("of two entries that tie, the first is positive", "[spectrum]") {
    Data<double> data(Grid{{1, -0.5}, {-0.5, 1 + 1e-9}});
    const Spectrum spectrum = decompose(device(), data.view());
    const double half = std::sqrt(0.5);
    CHECK(largest_difference(to_grid(spectrum.eigenvectors), {{half, -half}, {half, half}}) < 1e-8);
}

TEST_CASE("only a finite symmetric matrix is decomposed", "[spectrum]") {
    const auto decompose_grid = [](const Grid& grid) { decompose(device(), Data<double>(grid).view()); };
    check_error<InvalidArgument>([&] { decompose_grid({{1, 2, 3}, {2, 1, 3}}); }, {"2 × 3", "square"});
    check_error<InvalidArgument>([&] { decompose_grid({{1, 2}, {3, 1}}); }, {"not symmetric"});
    check_error<DataError>([&] { decompose_grid({{1, 2}, {2, NAN}}); }, {"row 2, column 2"});
    check_error<DataError>([&] { decompose_grid({{1, 2}, {INFINITY, 1}}); }, {"row 2, column 1"});
}

TEST_CASE("the dimension is at the last gap that matters", "[spectrum]") {
    CHECK(dimension_of({5, 4, 3, 0.01, 0.01}) == std::pair<Index, bool>{3, true});
    CHECK(dimension_of({100, 5, 4, 0.2, 0.1}) == std::pair<Index, bool>{3, true});
    CHECK(dimension_of({5, 4, 0.005, 1e-9}) == std::pair<Index, bool>{2, true});  // 0.005 is under 0.1%
    CHECK(dimension_of({2, 1, 0, 0}) == std::pair<Index, bool>{2, true});
    CHECK(dimension_of({1, 0.1 + 1e-16}) == std::pair<Index, bool>{1, true});  // a tie to rounding
    CHECK(dimension_of({1, 0.101}) == std::pair<Index, bool>{2, false});
}

TEST_CASE("with no gap, the dimension counts the eigenvalues of 0.1% or more", "[spectrum]") {
    Vector halving;
    for (int k = 1; k <= 20; ++k) halving.push_back(std::ldexp(1.0, -k));
    CHECK(dimension_of(halving) == std::pair<Index, bool>{9, false});
    CHECK(dimension_of({1}) == std::pair<Index, bool>{1, false});
    CHECK(dimension_of({0, 0}) == std::pair<Index, bool>{0, false});
}

TEST_CASE("a drop that comes from having few rows is no gap", "[spectrum]") {
    CHECK_FALSE(dimension_of({3, 2, 1, 0, 0, 0}, 4).second);
    CHECK(dimension_of({3, 2, 1, 0, 0, 0}, 5).second);
    CHECK_FALSE(dimension_of({2, 1, 0.5, 0.02}, 5).second);  // the last eigenvalue of a square matrix is often tiny
    CHECK(dimension_of({2, 1, 0.5, 0.02}, 500).second);
}

TEST_CASE("components for a share of the variance hold strictly more", "[spectrum]") {
    CHECK(components_for_variance(Vector{3, 1}, 0.7) == 1);
    CHECK(components_for_variance(Vector{3, 1}, 0.75) == 2);
    CHECK(components_for_variance(Vector{3 + 1e-15, 1}, 0.75) == 2);
    CHECK(components_for_variance(Vector{3, 1, 1e-17, 0}, 1) == 2);
    CHECK(components_for_variance(Vector{0, 0}, 0.9) == 0);
    check_error<InvalidArgument>([] { components_for_variance(Vector{3, 1}, 95); }, {"`share` is 95"});
    check_error<InvalidArgument>([] { components_for_variance(Vector{1, 3}, 0.5); }, {"sorted"});
}

}  // namespace test
