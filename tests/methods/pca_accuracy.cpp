// Every variance is within 0.1% of the float64 answer, by whichever route it is found.
#include <numeric>
#include <random>

#include "support/pca_checks.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

Grid standard_normal(Index rows, Index columns) {
    std::mt19937_64 random(rows);
    std::normal_distribution<double> normal;
    Grid x(rows, Vector(columns));
    for (Vector& row : x) std::ranges::generate(row, [&] { return normal(random); });
    return x;
}

Grid with_far_row(Grid x, Index row, double value) {
    std::ranges::fill(x[row], value);
    return x;
}

Grid with_near_copy(Grid x, double noise) {
    for (Vector& row : x) row.back() = row.front() + noise * row.back();
    return x;
}

void check_variances(const Pca& pca, const Vector& expected) {
    const Index count = pca.n_components();
    CHECK(largest_relative_difference(pca.explained_variance(), first(expected, count)) < 1e-3);
    if (count == std::ssize(expected)) return;
    const double left = std::reduce(expected.begin() + count, expected.end());
    CHECK(pca.noise_variance() ==
          Approx(left / static_cast<double>(std::ssize(expected) - count)).epsilon(1e-3).scale(0));
}

template <Real T>
void check_every_route(const Grid& x) {
    Data<T> data(x);
    const Vector expected = principal_axes(scaled(data.stored(), false)).values;
    const Device& last = device();
    for (const Index keep : {Index{1}, Index{2}, data.columns() - 1, data.columns()}) {
        CAPTURE(keep);
        for (const PcaSolver solver : {PcaSolver::automatic, PcaSolver::covariance, PcaSolver::randomized})
            check_variances(fit_pca(device(), data.samples(), {.keep = keep, .solver = solver}), expected);

        IncrementalPca accumulator(device(), {.keep = keep});
        for_each_block(data.samples(), 100, [&](const auto& batch, Index) { accumulator.partial_fit(batch); });
        IncrementalPca resumed(device(), {.keep = keep});
        resumed.merge_bytes(accumulator.to_bytes());
        check_variances(resumed.fit(), expected);

        std::optional<Pca> shared;
        const std::array<Index, 4> edges{0, 2, data.rows() / 2, data.rows()};
        ThreadGroup::run(3, [&](Group& group) {
            const int rank = group.rank();
            const Pca pca = fit_pca(group, rank == 2 ? last : Device::cpu({1}),
                                    data.view().slice_rows(edges[rank], edges[rank + 1] - edges[rank]), {.keep = keep});
            if (rank == 0) shared = pca;
        });
        check_variances(shared.value(), expected);
    }
}

}  // namespace

TEST_CASE("a far row hides no variance", "[accuracy]") {
    check_every_route<float>(with_far_row(standard_normal(1000, 4), 0, 1e6));
    check_every_route<float>(with_far_row(standard_normal(2500, 4), 2400, 1e10));
    check_every_route<double>(with_far_row(standard_normal(2500, 4), 1, 1e10));
}

TEST_CASE("a near copy of a column keeps its small variance", "[accuracy]") {
    check_every_route<float>(with_near_copy(standard_normal(1000, 3), 3e-3));
    check_every_route<float>(with_near_copy(standard_normal(1000, 3), 1e-5));
    check_every_route<double>(with_near_copy(standard_normal(2500, 3), 1e-9));
}

TEST_CASE("the difference of two huge columns keeps its variance beside small ones", "[accuracy]") {
    Grid x = standard_normal(1000, 5);
    for (Vector& row : x) {
        row[0] = 1.7e12 + 1e10 * row[0];
        row[1] = row[0] + 10 * row[1];
    }
    check_every_route<double>(x);
}

TEST_CASE("the randomized solver finds a variance that stands 1% above a crowd", "[accuracy]") {
    Vector singular_values(200, 1);
    singular_values.front() = std::sqrt(1.01);
    for (std::size_t k = 100; k < 200; ++k) singular_values[k] = 1 - static_cast<double>(k) / 250;
    Data<float> data(with_singular_values(210, 200, singular_values));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 1, .solver = PcaSolver::randomized});
    CHECK(std::pow(pca.singular_values().front(), 2) == Approx(1.01).epsilon(1e-3));
}

TEST_CASE("analyze gives the small eigenvalues of float32 data", "[accuracy]") {
    Data<float> narrow(with_near_copy(standard_normal(1000, 3), 1e-3));
    Data<double> wide(narrow.stored());
    CHECK(largest_relative_difference(analyze(device(), narrow.samples()).spectrum.eigenvalues,
                                      analyze(device(), wide.samples()).spectrum.eigenvalues) < 1e-3);
}

TEST_CASE("a large table with a far row gets float64 products, and a plain one does not",
          "[.][large_accuracy][cpu][unsanitized]") {
    Matrix<float> narrow(200'000, 100);
    Matrix<double> wide(narrow.rows(), narrow.columns());
    std::mt19937_64 random(narrow.rows());
    std::generate_n(narrow.data(), 20'000'000, [&] { return static_cast<float>(random() >> 40) * 0x1p-22F; });
    const auto sweeps_of_fit = [&] {
        Index sweeps = 0;
        const auto count = [&](const Progress& progress) {
            sweeps += progress.stage == "moments" && progress.done == progress.total ? 1 : 0;
            return true;
        };
        std::copy_n(narrow.data(), 20'000'000, wide.data());
        const Pca exact = fit_pca(device(), wide, {.solver = PcaSolver::svd});
        check_variances(fit_pca(device(), narrow, {.progress = count}), to_vector(exact.explained_variance()));
        return sweeps;
    };
    CHECK(sweeps_of_fit() == 1);
    std::ranges::fill(narrow.row(0), 999999.0F);
    CHECK(sweeps_of_fit() == 2);
}

TEST_CASE("the residual that the randomized solver reports bounds the true one, however low the rank", "[accuracy]") {
    const Index rank = GENERATE(8, 25);
    const double noise = GENERATE(1e-1, 1e-2, 1e-3);
    CAPTURE(rank, noise);
    Data<double> data(low_rank(150, 120, rank, noise));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 5, .solver = PcaSolver::randomized, .tolerance = 1e-4});
    const Grid components = to_grid(pca.components());
    const Grid images = product(components, times(second_moments(scaled(data.stored(), false)), 150.0 / 149));
    for (Index k = 0; k < 5; ++k) {
        Vector residual = images[k];
        for (Index j = 0; j < 120; ++j) residual[j] = residual[j] / pca.explained_variance()[k] - components[k][j];
        CHECK(std::sqrt(dot(residual, residual)) <= pca.convergence().value_or(Convergence()).residual + 1e-11);
    }
}

}  // namespace test
