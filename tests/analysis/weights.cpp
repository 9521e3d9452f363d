// Rows with weights, against the same rows written out so many times.
#include <numeric>

#include "support/factor_data.hpp"
#include "support/pca_reference.hpp"

namespace test {
namespace {

Vector whole_weights(Index rows) {
    Vector weights;
    for (Index i = 0; i < rows; ++i) weights.push_back(static_cast<double>(i * i % 7 + i % 2));
    return weights;
}

Grid copies_of(const Grid& x, const Vector& weights) {
    Grid copies;
    for (std::size_t i = 0; i < x.size(); ++i) copies.insert(copies.end(), static_cast<std::size_t>(weights[i]), x[i]);
    return copies;
}

}  // namespace

TEMPLATE_TEST_CASE("a whole-number weight is so many copies of its row", "[weights]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{60, 7}, {9, 40}}));
    const auto [solver, place] = GENERATE(table<PcaSolver, Place>({{PcaSolver::covariance, Place::device},
                                                                   {PcaSolver::svd, Place::source},
                                                                   {PcaSolver::randomized, Place::host}}));
    const bool standardize = solver != PcaSolver::covariance;
    Data<TestType> data(awkward(rows, columns), place);
    const Vector weights = whole_weights(rows);
    const Grid copies = copies_of(data.stored(), weights);
    const Eigenpairs expected = principal_axes(scaled(copies, standardize));

    const Pca pca = fit_pca(device(), data.samples(),
                            {.keep = 3, .standardize = standardize, .solver = solver, .weights = weights});
    CHECK(pca.effective_rows() == static_cast<double>(copies.size()));
    CHECK(largest_difference(to_vector(pca.explained_variance()), first(expected.values, 3)) <
          1e-7 * expected.values[0]);
    CHECK(largest_difference(to_grid(pca.components()), first(expected.vectors, 3)) < 1e-3);
    CHECK(largest_difference(to_vector(pca.mean()), means(copies)) < 1e-9);
    const double left = std::reduce(expected.values.begin() + 3, expected.values.end());
    CHECK(pca.noise_variance() == Approx(left / static_cast<double>(expected.values.size() - 3)).epsilon(1e-5));

    const ZScale scaling = fit_zscale(device(), data.samples(), {.weights = weights});
    CHECK(largest_difference(to_vector(scaling.mean()), means(copies)) < 1e-9);
    CHECK(largest_difference(to_vector(scaling.scale()), deviations(copies)) < 1e-9);
}

TEST_CASE("weights that sum to 1 get the divisor of their effective rows", "[weights]") {
    Data<double> data({{0}, {1}, {4}});
    const auto variance_with = [&](const Vector& weights) {
        return fit_pca(device(), data.samples(), {.weights = weights}).explained_variance()[0];
    };
    CHECK(variance_with({1. / 3, 1. / 3, 1. / 3}) == Approx(13. / 3));
    CHECK(variance_with({0.5, 0.25, 0.25}) == Approx((4.25 - 1.25 * 1.25) / (1 - 0.375)));
    CHECK(variance_with({1e-200, 1e-200, 0}) == Approx(0.5));
    CHECK(variance_with({2e200, 1e200, 1e200}) == Approx(4.25 - 1.25 * 1.25));
}

TEST_CASE("a row of no weight leaves no trace, and an offset costs nothing", "[weights]") {
    Data<double> data({{1e15 + 1, 0.1}, {-7e99, 5e80}, {1e15 + 2, 0.1}, {1e15 + 6, 0.1}});
    const ZScale scaling = fit_zscale(device(), data.samples(), {.weights = Vector{1, 0, 2, 1}});
    CHECK(scaling.deviation()[0] == Approx(std::sqrt(45. / 4 - 2.75 * 2.75)).epsilon(1e-12));
    CHECK(scaling.deviation()[1] == 0);
}

TEST_CASE("weights that cannot be used are named", "[weights]") {
    Data<double> data({{1, 2}, {3, 1}, {0, NAN}, {4, 4}});
    const auto fit_with = [&](const Vector& weights) {
        return [&, weights] { fit_pca(device(), data.samples(), {.weights = weights}); };
    };
    check_error<RowError>(fit_with({1, -2, 1, 1}), {"row 2", "-2", "not negative"});
    check_error<RowError>(fit_with({1, 1, 1, NAN}), {"row 4", "finite"});
    check_error<InvalidArgument>(fit_with({1, 1}), {"2 values", "4 rows"});
    check_error<DataError>(fit_with({0, 0, 0, 3}), {"zero in all but 1 row"});
    check_error<RowError>(fit_with({0, 1, 1, 1}), {"row 3, column 2"});
}

TEST_CASE("an analysis follows the weights, and keeps a row in one part", "[weights]") {
    constexpr Index kRows = 400;
    Grid x = factors_and_noise(kRows, 14, 2, 0.2);
    const Grid others = factors_and_noise(kRows / 2, 14, 5, 0.2, 7);
    x.insert(x.begin(), others.begin(), others.end());
    Vector weights(kRows / 2, 0);
    for (Index i = 0; i < kRows; ++i) weights.push_back(static_cast<double>(1000 * (1 + i % 4)));
    const Analysis analysis = analyze(device(), Data<double>(x).samples(), {.weights = weights});
    check_rank(analysis, 2);
    CHECK(analysis.screening().outlier_rows.empty());

    const std::vector<Part> parts = assign_parts(kRows);
    Vector training(kRows / 2, 0);
    for (Index i = 0; i < kRows; ++i)
        training.push_back(parts[i] == Part::training ? static_cast<double>(1 + i % 4) : 0);
    const Grid copies = copies_of(x, training);
    CHECK(largest_difference(analysis.spectrum.eigenvalues,
                             eigenpairs(second_moments(z_scores(copies, copies))).values) < 1e-9);
}

}  // namespace test
