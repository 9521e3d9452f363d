// Cross-products on the integer tensor cores, which are asked for here whatever the card and the shape.
#include <cmath>
#include <random>

#include "support/pca_checks.hpp"

namespace test {
namespace {

/// With little memory the rows come in many blocks, and the planes are multiplied a pair at a time.
Device with_integers(bool little_memory) {
    device();
    return Device::cuda(0, {.memory_limit = little_memory ? 100'000 : SIZE_MAX, .alternative = "integers"});
}

Grid correlation_of(const Grid& x) { return second_moments(z_scores(x, x)); }

}  // namespace

TEMPLATE_TEST_CASE("the moments of bytes have no rounding of their own", "[integers][cuda]", std::uint8_t,
                   std::int8_t) {
    constexpr Index kColumns = 5;
    constexpr int kLow = std::is_signed_v<TestType> ? -128 : 0;
    const Index rows = GENERATE(7, 140'001);  // more than 32 bits could sum at once
    std::mt19937 random(1);                   // NOLINT(bugprone-random-generator-seed): the test must repeat
    std::vector<TestType> bytes;
    Grid x;
    for (Index i = 0; i < rows; ++i) {
        const int any = static_cast<int>(random() % 256);
        x.emplace_back();
        for (const int value : {any, i == 3 ? 255 : 0, i == 5 ? 254 : 255, any / 2 + static_cast<int>(i % 100), 7})
            x.back().push_back(bytes.emplace_back(static_cast<TestType>(kLow + value)));
    }

    // In whole numbers, N² times the covariance is N Σxy − Σx Σy.
    const Matrix<double> found = compute_moments(with_integers(false), {bytes.data(), rows, kColumns}).covariance();
    const Grid columns = transpose(x);
    const auto n = static_cast<double>(rows);
    const auto exact = [&](Index i, Index j) {
        const Vector ones(rows, 1);
        return (n * dot(columns[i], columns[j]) - dot(columns[i], ones) * dot(columns[j], ones)) / n / n;
    };
    for (Index i = 0; i < kColumns; ++i) {
        for (Index j = 0; j < kColumns; ++j)
            CHECK(std::abs(found(i, j) - exact(i, j)) <= 1e-14 * std::sqrt(exact(i, i) * exact(j, j)));
    }
}

TEMPLATE_TEST_CASE("the moments of floats are those of plain loops", "[integers][cuda]", float, double) {
    Grid x = awkward(1003, 21);
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i][1] = i % 200 == 0 ? 0.7 : 0.1;
        x[i][2] *= 1e-30;
        x[i][3] = i < 500 ? 3 : x[i][3];  // constant for whole blocks
    }
    Data<TestType> data(x, GENERATE(Place::host, Place::device), 1);
    const Moments moments = compute_moments(with_integers(GENERATE(false, true)), data.samples());
    CHECK(largest_difference(to_grid(moments.correlation()), correlation_of(data.stored())) <
          (std::same_as<TestType, float> ? 2e-7 : 1e-13));
}

TEMPLATE_TEST_CASE("a far row costs the other rows' variances no digit that is promised", "[integers][cuda]", float,
                   double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{500, 12}, {14, 300}}));
    const double distance = GENERATE(1, 1e2, 1e4, 1e7);
    CAPTURE(rows, distance);
    Grid x = low_rank(rows, columns, 3, 1e-3);
    x[9] = times(cloud(1, columns), distance).front();
    Data<TestType> data(x);
    const Device gpu = with_integers(GENERATE(false, true));
    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::randomized}) {
        const Pca pca = fit_pca(gpu, data.samples(), {.keep = 6, .solver = solver});
        const Vector expected = first(principal_axes(scaled(data.stored(), false)).values, 6);
        CHECK(largest_relative_difference(pca.explained_variance(), expected) < 1e-3);
    }
}

TEST_CASE("columns that are copies, or have few levels, do not add their rounding errors up", "[integers][cuda]") {
    // A far row makes the steps coarse beside the two levels.
    const double level = GENERATE(0.501, 0.502, 0.503);
    Grid x = times(cloud(1500, 60), 1.5);
    for (std::size_t i = 0; i < x.size(); ++i) {
        for (int j = 0; j < 56; ++j) x[i][j] = i == 7 ? (j % 2 == 0 ? 9999 : -9999) : i % 3 == 0 ? level : 0;
    }
    Data<float> tall(x);
    const Vector expected = first(principal_axes(scaled(tall.stored(), false)).values, 2);
    const Pca pca = fit_pca(with_integers(false), tall.samples(), {.keep = 2});
    CHECK(largest_relative_difference(pca.explained_variance(), expected) < 2e-4);

    // In a Gram matrix, one large column does that to each row.
    Grid signs = cloud(8, 8000);
    for (Vector& row : signs) {
        for (double& value : row) value = std::copysign(&value == row.data() ? 32.5 : level - 0.13, value);
    }
    for (int i = 0; i < 4; ++i) signs[i + 4] = times({signs[i]}, -1).front();
    Data<float> wide(signs);
    const Vector variances = first(principal_axes(wide.stored()).values, 2);
    const Pca of_wide = fit_pca(with_integers(false), wide.samples(), {.keep = 2});
    CHECK(largest_difference(to_vector(of_wide.explained_variance()), variances) < 2e-6 * variances.front());
}

}  // namespace test
