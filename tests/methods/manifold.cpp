#include <cmath>

#include "support/factor_data.hpp"
#include "support/lle_checks.hpp"

namespace test {
namespace {

ManifoldDimension estimate(const Grid& x, const ManifoldOptions& options = {}) {
    return estimate_manifold_dimension(device(), Data<double>(x).samples(), options);
}

Grid sphere(Index rows, Index dimension) {
    Grid x = cloud(rows, dimension + 1);
    for (Vector& row : x) row = times({row}, 1 / std::sqrt(dot(row, row)))[0];
    return x;
}

}  // namespace

TEST_CASE("a sphere reads its dimension, from 2 to 40", "[manifold]") {
    const Index dimension = GENERATE(2, 6, 20, 40);
    const ManifoldDimension found = estimate(sphere(2000, dimension));
    CHECK(found.dimension.value() == Approx(dimension).epsilon(0.06));
    CHECK(found.too_few_rows == (dimension > 6));
    CHECK(warns(found.warnings, "2000 rows are too few") == found.too_few_rows);
}

TEST_CASE("a torus reads its dimension, though its neighbourhoods curve", "[manifold]") {
    Grid x = cloud(3000, 6);
    for (Vector& row : x) {
        for (Index j = 0; j < 6; j += 2) {
            const double length = std::hypot(row[j], row[j + 1]);
            row[j] /= length;
            row[j + 1] /= length;
        }
    }
    CHECK(estimate(x).dimension.value() == Approx(3).epsilon(0.08));

    // Stretched and turned, its columns share two directions, and what they do not share is no noise.
    for (Vector& row : x) row = {2 * row[0], row[1], row[2], 2 * row[3], row[4], row[5]};
    const Grid turned = product(x, eigenpairs(second_moments(cloud(20, 6))).vectors);
    CHECK(analysis_of(turned).dimension.manifold.value() == Approx(3).epsilon(0.1));
}

TEST_CASE("a swiss roll is a surface, at the scale between its noise and its curve", "[manifold]") {
    const Index rows = GENERATE(1000, 6000);
    const double noise = GENERATE(0.0, 0.3);
    const Analysis analysis = analyze(device(), generate_swiss_roll<float>(Device::cpu(), {rows, noise}).points);
    CHECK(analysis.dimension.value == 3);
    CHECK(analysis.dimension.manifold_rows == rows);
    CHECK(analysis.dimension.manifold.value() == Approx(2).epsilon(0.1));

    const std::vector<ManifoldScale>& ladder = analysis.manifold_by_scale;
    CHECK(std::ranges::is_sorted(ladder, {}, &ManifoldScale::radius));
    CHECK(ladder.back().dimension > 2.2);
    if (rows == 6000) CHECK((ladder.front().dimension > 2.25) == (noise > 0));
}

TEST_CASE("noise in many columns does not count", "[manifold]") {
    Grid x = product(swiss_roll(2000, 0), times(cloud(3, 50, 2), 0.14));
    const Grid errors = cloud(2000, 50, 3);
    for (std::size_t i = 0; i < x.size(); ++i) {
        for (Index j = 0; j < 50; ++j) x[i][j] += 0.2 * errors[i][j];
    }
    CHECK(estimate(x).dimension.value() == Approx(2).epsilon(0.1));
    CHECK(analysis_of(factors_and_noise(2000, 20, 5, 0.5)).dimension.manifold.value() == Approx(5).epsilon(0.06));
}

TEST_CASE("copies do not count", "[manifold]") {
    const Grid plane = product(cloud(1000, 2), cloud(2, 10, 2));
    CHECK(estimate(stacked(plane, plane)).rows == 1000);
    CHECK(estimate(stacked(plane, Data<float>(plane).stored())).dimension.value() == Approx(2).epsilon(0.1));
    CHECK(estimate(stacked(plane, Grid(19'000, plane[0]))).dimension.value() == Approx(2).epsilon(0.1));
}

TEST_CASE("z-scaling shows a column of small units", "[manifold]") {
    const Grid x = product(cloud(800, 2), {{1, 0}, {0, 1e-9}});
    CHECK(std::abs(estimate(x).dimension.value() - 1) < 0.15);
    CHECK(std::abs(estimate(x, {.standardize = true}).dimension.value() - 2) < 0.15);
}

TEST_CASE("a grid reads its dimension, and a handful of rows none", "[manifold]") {
    Grid grid;
    for (int i = 0; i < 900; ++i) grid.push_back({0.1 * (i % 30), 0.1 * std::floor(i / 30.0)});
    CHECK(estimate(grid).dimension.value() == Approx(2).epsilon(0.1));
    CHECK(estimate(grid, {.sample = 300}).rows == 300);

    const ManifoldDimension none = estimate(stacked(Grid(9, {1}), Grid(9, {2})));
    CHECK(!none.dimension);
    CHECK(warns(none.warnings, "needs 8 distinct rows, and found 2"));
}

}  // namespace test
