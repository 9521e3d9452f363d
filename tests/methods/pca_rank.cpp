// The count of components, and data whose variances reach down to the rounding.
#include <cmath>

#include "support/pca_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("a share must be exceeded", "[rank]", float, double) {
    Data<TestType> data(with_singular_values(101, 2, {std::sqrt(300), 10}));  // variances of 3 and 1
    const auto count = [&](double share) {
        return fit_pca(device(), data.samples(), {.keep = Variance{share}}).n_components();
    };
    CHECK(count(0.01) == 1);
    CHECK(count(0.7499) == 1);
    CHECK(count(0.75) == 2);
    CHECK(count(1) == 2);
}

TEMPLATE_TEST_CASE("Minka's estimate", "[rank]", float, double) {
    const auto [rows, columns, rank, noise] = GENERATE(table<Index, Index, Index, double>(
        {{500, 12, 4, 0.1}, {40, 15, 9, 0.9}, {25, 20, 12, 0.4}, {300, 6, 6, 0.5}, {9, 2, 1, 1}}));
    Data<TestType> data(offset_low_rank(rows, columns, rank, noise));
    const Index expected = minka_count(principal_axes(scaled(data.stored(), false)).values, rows);
    CHECK(fit_pca(device(), data.samples(), {.keep = Mle{}}).n_components() == expected);
}

TEMPLATE_TEST_CASE("Minka's estimate parts no equal eigenvalues", "[rank]", float, double) {
    const auto [singular_values, expected] = GENERATE(
        table<Vector, Index>({{{5, 5, 5, 5, 5}, 1}, {{50, 50, 1, 1, 1}, 2}, {{90, 40, 40, 2, 2, 2}, 3}, {{3}, 1}}));
    Data<TestType> data(with_singular_values(200, std::ssize(singular_values), singular_values));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = Mle{}});
    CHECK(largest_relative_difference(pca.singular_values(), first(singular_values, expected)) < 1e-6);
}

TEMPLATE_TEST_CASE("rank-deficient data", "[rank]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{300, 9}, {9, 300}}));
    const PcaSolver solver =
        GENERATE(PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized);
    const bool standardize = GENERATE(false, true);
    CAPTURE(rows, name_of(solver), standardize);
    Data<TestType> data(offset_low_rank(rows, columns, 4, 0));
    const auto fit = [&](Keep keep, bool whiten) {
        return fit_pca(device(), data.samples(),
                       {.keep = keep, .standardize = standardize, .whiten = whiten, .solver = solver});
    };
    if (solver != PcaSolver::randomized) {
        CHECK(fit(Mle{}, false).n_components() == 4);
        CHECK(fit(Variance{1}, false).n_components() == 4);
    }
    check_orthonormal(fit(9, false));

    const Pca whitened = fit(9, true);
    const Matrix<TestType> scores = whitened.transform(device(), data.view());
    const Grid live = to_grid(scores.view().slice_columns(0, 4));
    check_orthonormal(whitened);
    CHECK(warns(whitened.warnings(), "rank of 4, so 5 of the 9 components"));
    CHECK(to_grid(scores.view().slice_columns(4, 5)) == Grid(rows, Vector(5)));
    CHECK(largest_difference(product(transpose(live), times(live, 1 / static_cast<double>(rows - 1))), identity(4)) <
          1e-5);
    CHECK(largest_difference(to_grid(whitened.inverse_transform(device(), scores)), data.stored()) <
          250 * kTolerance<TestType>);
}

TEST_CASE("solvers and devices agree on components that have no variance", "[rank]") {
    Data<double> data(offset_low_rank(50, 7, 3, 0));
    const Pca expected = fit_pca(Device::cpu(), data.samples(), {.solver = PcaSolver::svd});
    const Pca pca = fit_pca(device(), data.samples(), {.whiten = true, .solver = PcaSolver::covariance});
    CHECK(largest_difference(to_grid(pca.components()), to_grid(expected.components())) < 1e-9);
}

TEST_CASE("constant data, and wide data for Minka's estimate, get a warning", "[rank]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{5, 3}, {3, 5}, {230, 220}}));
    Data<float> constant(Grid(rows, Vector(columns, 14.62)));
    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}) {
        const Pca pca = fit_pca(device(), constant.samples(), {.keep = 2, .whiten = true, .solver = solver});
        CHECK(warns(pca.warnings(), "constant"));
        CHECK(to_vector(pca.explained_variance_ratio()) == Vector{0, 0});
        CHECK(to_grid(pca.transform(device(), constant.view())) == Grid(rows, Vector(2)));
        check_orthonormal(pca);
    }
    CHECK(fit_pca(device(), constant.samples(), {.keep = Variance{}}).n_components() == 1);

    Data<float> wide(awkward(6, 20));
    CHECK(warns(fit_pca(device(), wide.samples(), {.keep = Mle{}}).warnings(), "more rows than columns"));
}

TEMPLATE_TEST_CASE("a column in tiny units is no sign of dependence", "[rank]", float, double) {
    const PcaSolver solver = GENERATE(PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd);
    const auto [rows, columns] = GENERATE(table<Index, Index>({{200, 30}, {7, 9}}));
    CAPTURE(name_of(solver), rows);
    Grid x = low_rank(rows, columns, 3, 0.5);
    for (Vector& row : x) {
        for (Index j = 0; j < columns; ++j) row[j] *= std::pow(10.0, j * 7 % 30 - 20);
    }
    Data<TestType> data(x);
    const Index rank = std::min(rows - 1, columns);
    const Eigenpairs expected = principal_axes(scaled(data.stored(), false));

    const Pca pca = fit_pca(device(), data.samples(), {.keep = Variance{1}, .whiten = true, .solver = solver});
    CHECK(largest_relative_difference(pca.explained_variance(), first(expected.values, rank)) < 1e-7);
    CHECK(largest_difference(to_grid(pca.components()), first(expected.vectors, rank)) < 1e-7);
    CHECK(largest_difference(deviations(to_grid(pca.transform(device(), data.view()))),
                             Vector(rank, std::sqrt(1 - 1 / static_cast<double>(rows)))) < 1e-3);
}

TEST_CASE("svd, which auto turns to, resolves singular values over eleven digits", "[rank]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{1500, 12}, {13, 1500}}));
    Vector singular_values;
    for (int k = 0; k < 12; ++k) singular_values.push_back(std::pow(10.0, -k));
    Data<double> data(with_singular_values(rows, columns, singular_values));
    const Pca pca =
        fit_pca(device(), data.samples(), {.keep = 12, .solver = GENERATE(PcaSolver::automatic, PcaSolver::svd)});
    CHECK(pca.solver() == PcaSolver::svd);
    CHECK(largest_relative_difference(pca.singular_values(), singular_values) < 1e-4);
    check_orthonormal(pca);
}

TEST_CASE("a solver that cannot resolve a component turns to one that can", "[rank]") {
    const Vector singular_values{1e8, 3, 2};
    Data<double> data(with_singular_values(100, 3, singular_values));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3});
    CHECK(largest_relative_difference(pca.singular_values(), singular_values) < 1e-6);
    CHECK(pca.warnings().empty());

    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::randomized}) {
        const Pca whitened = fit_pca(device(), data.samples(), {.keep = 3, .whiten = true, .solver = solver});
        CHECK(largest_relative_difference(whitened.singular_values(), singular_values) < 1e-6);
        CHECK(whitened.solver() == PcaSolver::svd);
        CHECK(fit_pca(device(), data.samples(), {.keep = 1, .solver = solver}).solver() == solver);
    }
    IncrementalPca accumulator(device(), {.keep = Variance{1}});
    accumulator.partial_fit(data.samples());
    CHECK(largest_relative_difference(accumulator.fit().singular_values(), singular_values) < 1e-6);
}

TEST_CASE("a noise variance below the rounding of float32 products is still right", "[rank]") {
    Data<float> data(low_rank(400, 30, 3, 1e-4));
    const PcaSolver solver = GENERATE(PcaSolver::automatic, PcaSolver::covariance, PcaSolver::randomized);
    const Vector variances = principal_axes(scaled(data.stored(), false)).values;
    const double expected = std::reduce(variances.begin() + 3, variances.end()) / 27;
    const Pca pca = fit_pca(device(), data.samples(), {.keep = std::size_t{3}, .solver = solver});
    CHECK(std::abs(pca.noise_variance() / expected - 1) < 1e-4);
}

}  // namespace test
