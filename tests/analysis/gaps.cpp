// Fits of rows with gaps.
#include <random>

#include "support/factor_data.hpp"
#include "support/files.hpp"
#include "support/pca_reference.hpp"

namespace test {
namespace {

Grid with_gaps(Grid x, double share, unsigned seed = 1) {
    std::mt19937 random(seed);
    for (Vector& row : x) {
        for (double& value : row) value = static_cast<double>(random() % 1000) < 1000 * share ? NAN : value;
    }
    return x;
}

/// The normal distribution's mean of the gaps, given the cells, by eliminating those from the covariance.
Vector conditional_mean(const GapModel& model, const Vector& row) {
    const Index columns = model.columns();
    Grid loadings;
    for (Index j = 0; j < columns; ++j)
        loadings.push_back(to_vector(std::span(model.loadings).subspan(j * model.factors(), model.factors())));
    Grid covariance = product(loadings, transpose(loadings));
    for (Index j = 0; j < columns; ++j) covariance[j][j] += model.noise[j] * model.noise[j];
    Vector mean = model.mean;
    for (Index known = 0; known < columns; ++known) {
        if (std::isnan(row[known])) continue;
        const Vector line = covariance[known];
        const double surprise = row[known] - mean[known];
        for (Index i = 0; i < columns; ++i) {
            mean[i] += line[i] / line[known] * surprise;
            for (Index j = 0; j < columns; ++j) covariance[i][j] -= line[i] * line[j] / line[known];
        }
    }
    return mean;
}

}  // namespace

TEMPLATE_TEST_CASE("a gap gets its expected value, and its row the scores of that", "[gaps]", float, double) {
    const Place place = GENERATE(Place::device, Place::source);
    const Grid whole = low_rank(133, 11, 3, 0.3);
    Data<TestType> data(with_gaps(whole, 0.2), place, 2);
    const bool is_fitted_with_gaps = place == Place::device;
    const Pca pca = fit_pca(device(), is_fitted_with_gaps ? data.samples() : Data<TestType>(whole).samples(),
                            {.keep = 3, .missing = Missing::fit});
    Grid expected;
    for (const Vector& row : data.stored()) expected.push_back(conditional_mean(pca.gap_model(), row));
    CHECK(largest_difference(values_of(pca.gap_model().fill(device(), data.samples())), expected) <
          100 * kTolerance<TestType>);

    Matrix<double> scores(133, 3);
    SavedModel::from_bytes(to_bytes(pca)).model().transform(device(), data.samples(), scores);
    for (Vector& row : expected) std::ranges::transform(row, pca.mean(), row.begin(), std::minus());
    CHECK(largest_difference(to_grid(scores), product(expected, transpose(to_grid(pca.components())))) <
          100 * kTolerance<TestType>);
}

TEST_CASE("rows of an exact rank are completed, in any units", "[gaps]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{90, 12}, {20, 50}}));
    const Grid whole = factors_and_noise(rows, columns, 2, 0);
    Data<double> data(with_gaps(whole, 0.15));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 2, .standardize = true, .missing = Missing::fit});
    CHECK(largest_difference(values_of(pca.gap_model().fill(device(), data.samples())), whole) < 1e-4);
    CHECK(largest_difference(to_vector(pca.explained_variance()),
                             first(principal_axes(scaled(whole, true)).values, 2)) < 1e-4);
}

TEST_CASE("gaps bend neither the variances nor the noise", "[likelihood][cpu]") {
    const auto [whole, keep] = GENERATE(table<Grid, Keep>({{low_rank(6000, 24, 3, 0.5), 3},
                                                           {factors_and_noise(6000, 24, 4, 0.3), 2},
                                                           {factors_and_noise(6000, 24, 4, 0.3), Variance{0.9}}}));
    const Pca expected = fit_pca(device(), Data<double>(whole).samples(), {.keep = keep});
    const Pca pca =
        fit_pca(device(), Data<double>(with_gaps(whole, 0.2)).samples(), {.keep = keep, .missing = Missing::fit});
    REQUIRE(pca.n_components() == expected.n_components());
    for (Index k = 0; k < pca.n_components(); ++k)
        CHECK(pca.explained_variance()[k] == Approx(expected.explained_variance()[k]).epsilon(0.015));
    CHECK(pca.noise_variance() == Approx(expected.noise_variance()).epsilon(0.02));
    CHECK(pca.warnings().empty());
}

// The likelihood of this pattern factors into that of x, and that of y's regression on x (Anderson, 1957).
TEST_CASE("a column that is missing where another is high gets its likeliest mean and variance", "[gaps]") {
    Grid x = cloud(300, 2);
    Grid seen;
    for (Vector& row : x) {
        row[1] += 2 * row[0];
        if (row[0] < 0.5) seen.push_back(row);
        if (row[0] >= 0.5) row[1] = NAN;
    }
    const Grid moments = second_moments(scaled(seen, false));
    const double slope = moments[0][1] / moments[0][0];
    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.missing = Missing::fit});
    CHECK(pca.mean()[1] == Approx(means(seen)[1] + slope * (means(x)[0] - means(seen)[0])).margin(0.02));
    CHECK(std::pow(pca.deviation()[1], 2) ==
          Approx(moments[1][1] + slope * slope * (std::pow(deviations(x)[0], 2) - moments[0][0])).epsilon(0.03));
}

TEST_CASE("nearly constant columns do not capture the fit of the gaps", "[likelihood][cpu]") {
    Grid whole = low_rank(1500, 30, 3, 0.5);
    for (Index i = 0; i < 1500; ++i) {
        for (Index pair = 0; pair < 12; ++pair) whole[i].insert(whole[i].end(), 2, i % 500 == pair ? 1 : 0);
        whole[i].push_back(7);
    }
    Data<double> data(with_gaps(whole, 0.2));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .missing = Missing::fit});
    const Pca expected = fit_pca(device(), Data<double>(whole).samples(), {.keep = 3});
    for (Index k = 0; k < 3; ++k)
        CHECK(pca.explained_variance()[k] == Approx(expected.explained_variance()[k]).epsilon(0.03));
    CHECK(transpose(values_of(pca.gap_model().fill(device(), data.samples()))).back() == Vector(1500, 7));
}

TEST_CASE("weights count as copies beside gaps too", "[gaps]") {
    const Grid x = with_gaps(low_rank(300, 10, 2, 0.3), 0.1);
    Grid copies = x;
    copies.insert(copies.end(), x.begin(), x.begin() + 100);
    Vector weights(100, 2);
    weights.resize(300, 1);
    const Pca pca =
        fit_pca(device(), Data<double>(x).samples(), {.keep = 2, .weights = weights, .missing = Missing::fit});
    const Pca expected = fit_pca(device(), Data<double>(copies).samples(), {.keep = 2, .missing = Missing::fit});
    CHECK(largest_difference(to_vector(pca.explained_variance()), to_vector(expected.explained_variance())) < 1e-3);
}

TEST_CASE("rows and columns with too few cells are named, with the way out", "[gaps]") {
    Grid x = low_rank(30, 6, 2, 0.1);
    const auto fit_with = [&](std::optional<Index> min_cells) {
        return fit_pca(device(), Data<double>(x).samples(),
                       {.keep = 2, .missing = Missing::fit, .min_cells = min_cells});
    };
    x[4].assign(6, NAN);
    check_error<TooFewCells>([&] { fit_with({}); }, {"row 5 is empty", "`min_cells=1`"});
    std::fill_n(x[8].begin(), 5, NAN);
    check_error<TooFewCells>([&] { fit_with({}); }, {"rows 5, 9 have at most 1 cell", "needs 2", "`min_cells=2`"});
    CHECK(fit_with(2).rows() == 28);
    const Pca pca = fit_with(1);
    CHECK(pca.rows() == 29);
    check_error<RowError>([&] { pca.transform(device(), Data<double>(x).samples()); }, {"row 5 is empty"});

    for (Index i = 2; i < 30; ++i) x[i][3] = NAN;
    check_error<TooFewCells>([&] { fit_with(1); }, {"column 4 has only 2 cells", "`drop`", "`keep` fewer"});
    x[20][1] = -HUGE_VAL;
    check_error<RowError>([&] { fit_with(1); }, {"row 21, column 2", "infinite"});
    check_error<RowError>([&] { fit_pca(device(), Data<double>(x).samples()); }, {"NaN or infinite"});
}

TEST_CASE("groups of columns that never share a row are refused", "[gaps]") {
    Grid x = low_rank(60, 6, 2, 0.1);
    for (Index i = 0; i < 60; ++i) std::fill_n(x[i].begin() + (i < 30 ? 0 : 3), 3, NAN);
    check_error<DataError>([&] { fit_pca(device(), Data<double>(x).samples(), {.keep = 1, .missing = Missing::fit}); },
                           {"columns 1 and 4", "share no row"});
}

TEST_CASE("wide rows with gaps keep their noise, and so their limit of Q", "[likelihood][cpu]") {
    const Grid whole = low_rank(80, 160, 3, 0.5);
    const PcaOptions options{.keep = 3, .standardize = GENERATE(false, true), .missing = Missing::fit};
    const Pca expected = fit_pca(device(), Data<double>(whole).samples(), options);
    const Pca pca = fit_pca(device(), Data<double>(with_gaps(whole, 0.3)).samples(), options);
    CHECK(outlier_limits(pca).q.value() == Approx(outlier_limits(expected).q.value()).epsilon(0.06));
    CHECK(pca.explained_variance_ratio()[0] == Approx(expected.explained_variance_ratio()[0]).epsilon(0.03));
}

TEST_CASE("an analysis sees through gaps, and names a far row among them", "[likelihood][cpu]") {
    Grid x = with_gaps(factors_and_noise(1200, 20, 4, 0.3), GENERATE(0.05, 0.3));
    x[70][2] = 1e7;
    const Analysis analysis = analyze(device(), Data<double>(x).samples(), {.missing = Missing::fit});
    check_rank(analysis, 4);
    CHECK(analysis.screening().outlier_rows == Indices{70});
    CHECK(fit_pca(device(), Data<double>(x).samples(), {.keep = Auto{}, .missing = Missing::fit}).n_components() == 4);
}

TEST_CASE("an analysis with gaps runs on the device", "[gaps]") {
    Data<float> data(with_gaps(factors_and_noise(200, 10, 2, 0.2), 0.1), Place::device);
    CHECK(analyze(device(), data.samples(), {.missing = Missing::fit}).dimension.value == 2);
}

TEST_CASE("the metabolites' gaps are filled as well as iterative PCA fills them", "[metabolites]") {
    const Table table = read_table({data_file("missing/metaboliteData.csv")}, {.missing = Missing::fit});
    const Grid whole = values_of(read_table({data_file("missing/metaboliteDataComplete.csv")}));
    const Pca pca = fit_pca(device(), table.samples(), {.keep = 5, .missing = Missing::fit});
    const Grid given = values_of(table);
    const Grid filled = values_of(pca.gap_model().fill(device(), table.samples()));
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
        for (std::size_t j = 0; j < given[i].size(); ++j) {
            error += std::isnan(given[i][j]) ? std::pow(filled[i][j] - whole[i][j], 2) : 0;
            size += std::isnan(given[i][j]) ? std::pow(whole[i][j], 2) : 0;
        }
    }
    CHECK(table.missing_cells == 419);
    CHECK(error / size < 0.072);
}

}  // namespace test
