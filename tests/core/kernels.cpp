// The CPU's own kernels, at sizes that leave every kind of ragged edge. CTest runs these for each instruction set.
#include <array>
#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/random_reference.hpp"

namespace test {
namespace {

/// Random bytes, beside columns that are constant, nearly so, or at the ends of the range.
template <class T>
Grid byte_table(Index rows, Index columns) {
    constexpr int kLow = std::is_signed_v<T> ? -128 : 0;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
    Grid x(rows);
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j) {
            const std::array kinds{static_cast<int>(random() % 256), i == 1 ? 255 : 0, i == 0 ? 254 : 255, 7};
            x[i].push_back(kLow + kinds[j % 7 < 4 ? j % 7 : 0]);
        }
    }
    return x;
}

}  // namespace

TEMPLATE_TEST_CASE("the CPU's moments of bytes have no rounding of their own", "[kernels][cpu]", std::uint8_t,
                   std::int8_t) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{2, 1}, {1027, 101}, {140'001, 5}}));
    const bool by_columns = GENERATE(false, true);
    const int threads = GENERATE(1, 3);
    CAPTURE(rows, columns, by_columns, threads);
    const Grid x = byte_table<TestType>(rows, columns);
    const Grid lines = transpose(x);
    std::vector<TestType> bytes;
    for (const Vector& line : by_columns ? lines : x) bytes.insert(bytes.end(), line.begin(), line.end());
    const Samples samples(bytes.data(), rows, columns, by_columns ? Strides(1, rows) : Strides(columns));
    const Moments moments = compute_moments(Device::cpu({.threads = threads}), samples);

    // In whole numbers, N² times the covariance is N Σxy − Σx Σy.
    const auto n = static_cast<double>(rows);
    const Vector ones(rows, 1);
    const auto exact = [&](Index i, Index j) {
        return (n * dot(lines[i], lines[j]) - dot(lines[i], ones) * dot(lines[j], ones)) / n / n;
    };
    const Matrix<double> found = moments.covariance();
    double worst = 0;
    for (Index i = 0; i < columns; ++i) {
        for (Index j = 0; j < columns; ++j) {
            const double size = std::sqrt(exact(i, i) * exact(j, j));
            worst = std::max(worst, std::abs(found(i, j) - exact(i, j)) / std::max(size, 1e-300));
        }
    }
    CHECK(worst < 1e-14);
    CHECK(largest_difference(moments.mean(), means(x)) < 1e-11);
    CHECK(largest_difference(to_vector(fit_zscale(Device::cpu(), samples).deviation()), deviations(x)) < 1e-9);
}

TEMPLATE_TEST_CASE("floats are multiplied exactly while they hold bytes, and rightly after that", "[kernels][cpu]",
                   float, double) {
    constexpr Index kRows = 9000;
    Grid x = GENERATE(false, true) ? byte_table<std::int8_t>(kRows, 36) : byte_table<std::uint8_t>(kRows, 36);
    const auto [row, value] =
        GENERATE(table<Index, double>({{0, 1}, {0, 0.5}, {8000, 256}, {8000, -129}, {8999, 1e-30}, {8000, 1e9}}));
    x[row][4] = value;
    CAPTURE(row, value);
    Data<TestType> data(x, row == 0 ? Place::source : Place::host);
    const Moments moments = compute_moments(Device::cpu({.threads = 1}), data.samples());
    const Grid& stored = data.stored();
    CHECK(largest_difference(moments.mean(), means(stored)) < 1e-9);
    CHECK(largest_difference(to_grid(moments.correlation()), second_moments(z_scores(stored, stored))) <
          (value == 1 ? 1e-12 : 5 * kTolerance<TestType>));
}

TEMPLATE_TEST_CASE("the CPU's moments of floats are those of plain loops", "[kernels][cpu]", float, double) {
    Data<TestType> data(awkward(300, 53));
    const Grid& x = data.stored();
    CHECK(largest_difference(to_grid(compute_moments(Device::cpu(), data.samples()).correlation()),
                             second_moments(z_scores(x, x))) < kTolerance<TestType>);
}

TEMPLATE_TEST_CASE("the CPU's scores are those of plain loops, for any number of rows and components", "[kernels][cpu]",
                   float, double) {
    const auto [columns, count] = GENERATE(table<Index, Index>({{3, 1}, {41, 37}, {401, 70}, {210, 197}}));
    Data<TestType> data(awkward(251, columns), Place::host, 3);
    const Device cpu = Device::cpu({.threads = 3});
    const Pca pca = fit_pca(cpu, data.samples(), {.keep = count, .standardize = true});
    const Grid expected = product(z_scores(data.stored(), data.stored()), transpose(to_grid(pca.components())));
    for (const Index rows : {1, 2, 3, 6, 8, 251}) {
        CAPTURE(columns, count, rows);
        Data<TestType> scores(Grid(rows, Vector(count)), Place::host, 2);
        pca.transform(cpu, data.view().slice_rows(0, rows), scores.view());
        CHECK(largest_difference(scores.current(), Grid(expected.begin(), expected.begin() + rows)) <
              100 * kTolerance<TestType>);
    }
}

TEMPLATE_TEST_CASE("the CPU's sweeps over wide rows find the variances of their Gram matrix", "[kernels][cpu]", float,
                   double) {
    Data<TestType> data(low_rank(1100, 1201, 5, 0.01));
    const Device cpu = Device::cpu({.threads = 3});
    const Pca swept = fit_pca(cpu, data.samples(), {.keep = 3, .solver = PcaSolver::randomized});
    const Pca exact = fit_pca(cpu, data.samples(), {.keep = 3, .solver = PcaSolver::covariance});
    CHECK(swept.solver() == PcaSolver::randomized);
    CHECK(largest_difference(to_vector(swept.explained_variance_ratio()), to_vector(exact.explained_variance_ratio())) <
          1e-6);
    CHECK(largest_difference(to_grid(swept.components()), to_grid(exact.components())) < 1e-5);
}

TEMPLATE_TEST_CASE("the CPU's Hadamard transform is Sylvester's, at every order", "[kernels][cpu]", float, double) {
    const Index columns = (Index{1} << GENERATE(range(7, 17))) - 3;
    Data<TestType> data(cloud(1, columns));
    const RandomProjection model = fit_hadamard(Device::cpu(), data.samples(), {.keep = 125});
    CHECK(largest_difference(to_grid(model.transform(Device::cpu(), data.view())),
                             hadamard_scores(0, data.stored(), 125)) < kTolerance<TestType> * std::sqrt(columns) / 5);
}

}  // namespace test
