// What a fitted PCA does.
#include <cmath>
#include <future>
#include <numbers>

#include "support/pca_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("scores, their inverse and the errors follow the formulas", "[model]", float, double) {
    const auto [rows, columns, place] =
        GENERATE(table<Index, Index, Place>({{601, 11, Place::host}, {19, 1501, Place::device}}));
    const bool standardize = GENERATE(false, true);
    const bool whiten = GENERATE(false, true);
    Data<TestType> data(offset_low_rank(rows, columns, 4), place, 1);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .standardize = standardize, .whiten = whiten});

    const Grid z = scaled(data.stored(), standardize);
    Grid expected = product(z, transpose(to_grid(pca.components())));
    Grid restored = product(expected, to_grid(pca.components()));
    Vector errors(rows);
    for (Index i = 0; i < rows; ++i) {
        for (Index k = 0; k < 3 && whiten; ++k) expected[i][k] /= std::sqrt(pca.explained_variance()[k]);
        for (Index j = 0; j < columns; ++j) {
            errors[i] += std::pow(z[i][j] - restored[i][j], 2);
            restored[i][j] = restored[i][j] * pca.scale()[j] + pca.mean()[j];
        }
    }

    const double tolerance = 100 * kTolerance<TestType>;
    Data<TestType> scores(Grid(rows, Vector(3)), GENERATE(Place::host, Place::device), 2);
    pca.transform(device(), data.view(), scores.view());
    CHECK(largest_difference(scores.current(), expected) < tolerance);
    CHECK(largest_difference(to_grid(pca.inverse_transform(device(), scores.view())), restored) < tolerance);
    CHECK(largest_difference(pca.reconstruction_error(device(), data.samples()), errors) <
          tolerance * std::ranges::max(errors));
    CHECK(largest_difference(to_grid(pca.transform(device(), data.view().slice_rows(7, 1))), {expected[7]}) <
          tolerance);
}

TEST_CASE("the mean reconstruction error is the variance that was left out", "[model]") {
    Data<double> data(awkward(300, 8), Place::source);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .standardize = true});
    const Vector errors = pca.reconstruction_error(device(), data.samples());
    CHECK(std::abs(std::reduce(errors.begin(), errors.end()) / 299 - 5 * pca.noise_variance()) < 1e-12);
    CHECK(fit_zscale(device(), data.samples()).reconstruction_error(device(), data.samples()) == Vector(300));
}

TEST_CASE("probabilistic PCA", "[model]") {
    Data<double> data(offset_low_rank(200, 6, 3, 0.3));
    const Index count = GENERATE(2, 6);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = count, .whiten = GENERATE(false, true)});

    const Grid z = scaled(data.stored(), false);
    Eigenpairs axes = principal_axes(z);
    if (count < 6) std::fill_n(&axes.values[count], 4, std::reduce(axes.values.begin() + count, axes.values.end()) / 4);
    Grid weighted = axes.vectors;
    Vector densities(z.size());
    for (Index k = 0; k < 6; ++k) {
        weighted[k] = times({weighted[k]}, axes.values[k]).front();
        for (std::size_t i = 0; i < z.size(); ++i) {
            densities[i] -= (std::log(2 * std::numbers::pi * axes.values[k]) +
                             std::pow(dot(z[i], axes.vectors[k]), 2) / axes.values[k]) /
                            2;
        }
    }
    const Grid covariance = product(transpose(axes.vectors), weighted);
    CHECK(largest_difference(to_grid(pca.covariance(device())), covariance) < 1e-11);
    CHECK(largest_difference(product(to_grid(pca.precision(device())), covariance), identity(6)) < 1e-10);
    CHECK(largest_difference(pca.log_likelihood(device(), data.view()), densities) < 1e-9);

    Data<double> flat(offset_low_rank(20, 6, 2, 0));
    check_error<NumericalError>([&] { fit_pca(device(), flat.samples(), {.keep = Mle{}}).precision(device()); },
                                {"singular"});
}

TEST_CASE("input that does not suit the model is named", "[model]") {
    Data<float> data(awkward(20, 7));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 2});
    const MatrixView<float> narrower = data.view().slice_columns(0, 5);
    check_error<InvalidArgument>([&] { pca.transform(device(), narrower); }, {"has 5 columns", "takes 7"});
    check_error<InvalidArgument>([&] { pca.reconstruction_error(device(), narrower); }, {"has 5 columns", "takes 7"});
    check_error<InvalidArgument>([&] { pca.inverse_transform(device(), narrower); }, {"has 5 columns", "takes 2"});
    data.view()(11, 6) = INFINITY;
    check_error<DataError>([&] { pca.transform(device(), data.view()); }, {"row 12, column 7"});
    check_error<DataError>([&] { pca.reconstruction_error(device(), data.samples()); }, {"row 12, column 7"});
}

TEST_CASE("threads share a model, the data and a CPU device", "[threads]") {
    Data<float> data(offset_low_rank(simulated() ? 200 : 3000, 70, 5));
    const PcaOptions options{.keep = 4, .whiten = true};
    const Pca shared = fit_pca(device(), data.samples(), options);
    check_model<float>(shared, data.stored(), 4);
    const Grid expected = to_grid(shared.transform(device(), data.view()));

    const auto work = [&] {
        const Device own = on_gpu() ? Device::cuda() : device();
        bool same = true;
        for (int round = 0; round < (simulated() ? 1 : 10); ++round) {
            same &= to_grid(shared.transform(own, data.view())) == expected;
            same &= to_grid(fit_pca(own, data.samples(), options).components()) == to_grid(shared.components());
        }
        return same;
    };
    std::array<std::future<bool>, 4> threads;
    for (auto& thread : threads) thread = std::async(std::launch::async, work);
    for (auto& thread : threads) CHECK(thread.get());
}

}  // namespace test
