#include <cmath>
#include <limits>

#include "support/harness.hpp"

namespace test {
namespace {

/// The largest error in the eigenvalues of float32 data's correlation matrix, as a share of the largest of them.
double eigenvalue_error(const Grid& values) {
    Data<float> data(values);
    const Vector expected = eigenpairs(second_moments(z_scores(data.stored(), data.stored()))).values;
    const Spectrum spectrum = decompose(device(), compute_moments(device(), data.samples()).correlation());
    return largest_difference(spectrum.eigenvalues, expected) / expected.front();
}

}  // namespace

TEMPLATE_TEST_CASE("moments match plain loops", "[moments]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{2, 1}, {5, 9}, {7001, 19}, {1030, 131}, {40, 261}}));
    const auto [place, padding] =
        GENERATE(table<Place, Index>({{Place::host, 1}, {Place::device, 0}, {Place::device, 5}, {Place::source, 0}}));
    CAPTURE(rows, columns, place, padding);
    Data<TestType> data(awkward(rows, columns), place, padding);
    const Grid& x = data.stored();
    const Moments moments = compute_moments(device(), data.samples());

    CHECK(moments.rows() == rows);
    CHECK(largest_difference(moments.mean(), means(x)) < 1e-10);
    CHECK(largest_difference(moments.deviation(), deviations(x)) < 1e-10);
    const Grid correlation = second_moments(z_scores(x, x));
    CHECK(largest_difference(to_grid(moments.correlation()), correlation) < kTolerance<TestType>);

    Grid rescaled = to_grid(moments.covariance());
    const Vector deviation = deviations(x);
    for (Index i = 0; i < columns; ++i) {
        for (Index j = 0; j < columns; ++j) rescaled[i][j] /= deviation[i] * deviation[j];
    }
    CHECK(largest_difference(rescaled, correlation) < kTolerance<TestType>);
    CHECK(data.current() == x);
}

TEST_CASE("an offset costs float32 eigenvalues no accuracy", "[moments]") {
    Grid x = low_rank(simulated() ? 20'000 : 200'000, 12, 12, 0.1);
    const double offset = GENERATE(250.0, 1e5);
    for (Vector& row : x) {
        for (double& value : row) value += offset;
    }
    CHECK(eigenvalue_error(x) < 2e-6);
}

TEST_CASE("columns of two values keep their accuracy", "[moments]") {
    Grid x = low_rank(simulated() ? 20'000 : 200'000, 10, 3, 0.5);
    for (Vector& row : x) {
        for (double& value : row) value = value > 0.8 ? 1 : 0;
    }
    CHECK(eigenvalue_error(x) < 1e-5);
}

TEMPLATE_TEST_CASE("extreme, constant and repeated columns can stand side by side", "[moments]", float, double) {
    using Limits = std::numeric_limits<TestType>;
    Grid plain = low_rank(2500, 4, 4, 0.1);
    for (Vector& row : plain) row.insert(row.end(), {row[3], 14.62});
    Grid x = plain;
    for (Vector& row : x) {
        row[0] *= double{Limits::min()} * 1e5;
        row[1] *= double{Limits::max()} / 20;
        row[2] *= 1e-15;
    }
    Data<TestType> data(x);
    const Matrix<double> correlation = compute_moments(device(), data.samples()).correlation();
    CHECK(largest_difference(to_grid(correlation), second_moments(z_scores(plain, plain))) < kTolerance<TestType>);
    CHECK(correlation(5, 5) == 0);
}

TEST_CASE("an outlier in the first row, or a drift, costs no accuracy", "[moments]") {
    Grid x = low_rank(6000, 2, 2, 0.1);
    x[0][0] = 1e9;
    for (Index i = 0; i < std::ssize(x); ++i) x[i][1] += 1e6 * static_cast<double>(i / 1024 % 2 == 0);
    Data<double> data(x);
    const Vector deviation = compute_moments(device(), data.samples()).deviation();
    CHECK(std::abs(deviation[0] / deviations(x)[0] - 1) < 1e-11);
    CHECK(std::abs(deviation[1] / deviations(x)[1] - 1) < 1e-11);
}

}  // namespace test
