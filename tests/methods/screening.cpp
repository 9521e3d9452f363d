// Far rows, and rare, repeated and nearly constant columns.
#include <numeric>

#include "support/factor_data.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

Indices first_rows(Index count) {
    Indices rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

}  // namespace

TEMPLATE_TEST_CASE("a far cell or row is named, and gives the result of deleting its row", "[screening]", float,
                   double) {
    const Part part = GENERATE(Part::training, Part::validation);
    const auto [whole_row, value, place] = GENERATE(table<bool, double, Place>(
        {{false, -9999, Place::host}, {true, -9999, Place::source}, {false, 3e38, Place::device}}));
    Grid x = factors_and_noise(1000, 20, 5, 0.01);
    const std::vector<Part> parts = assign_parts(1000);
    const Index row = std::ranges::find(parts.begin() + 500, parts.end(), part) - parts.begin();
    std::fill_n(x[row].begin(), whole_row ? 20 : 1, value);
    const Analysis analysis = analyze(device(), Data<TestType>(x, place).samples());
    check_rank(analysis, 5);
    CHECK(analysis.screening().outlier_rows == Indices{row});
    CHECK(warns(analysis.warnings, "row " + std::to_string(row + 1) + " is far"));

    x.erase(x.begin() + row);
    const Analysis clean = analyze(device(), Data<TestType>(x).samples());
    CHECK(clean.warnings.empty());
    CHECK(largest_difference(analysis.spectrum.eigenvalues, clean.spectrum.eigenvalues) < 10 * kTolerance<TestType>);
}

TEST_CASE("many far rows do not hide each other", "[screening]") {
    Grid x = factors_and_noise(1000, 20, 5, 0.2);
    const int kind = GENERATE(0, 1, 2);
    for (Index i = 0; i < (kind == 1 ? 300 : 40); ++i) {
        if (kind == 0) x[i][3] = -9999;
        if (kind == 1) x[i][i % 20] = 99999;
        if (kind == 2) x[i] = times({x[i]}, 1000)[0];
    }
    const Analysis analysis = analysis_of(x);
    check_rank(analysis, 5);
    CHECK(analysis.screening().outlier_rows == first_rows(kind == 1 ? 300 : 40));
}

TEST_CASE("a row of ordinary cells that do not go together is far", "[screening]") {
    Grid x = factors_and_noise(1000, 20, 5, 0.01);
    for (Index j = 0; j < 20; ++j) x[0][j] = x[j + 1][j];
    const Analysis analysis = analysis_of(x);
    check_rank(analysis, 5);
    CHECK(analysis.screening().outlier_rows == Indices{0});
}

TEST_CASE("a far row of wide data is found", "[screening]") {
    Grid x = factors_and_noise(60, 150, 4, 0.2);
    x[9][70] = -9999;
    const Analysis analysis = analysis_of(x);
    check_rank(analysis, 4);
    CHECK(analysis.screening().outlier_rows == Indices{9});
}

TEST_CASE("a small cluster and a heavy tail are data", "[screening]") {
    Grid x = factors_and_noise(2000, 20, 5, 0.2);
    const Vector mean = means(x);
    const Vector deviation = deviations(x);
    SECTION("a cluster") {
        const Vector shift = times(cloud(1, 20, 5), GENERATE(8.0, 300.0))[0];
        for (Index i = 0; i < 15; ++i) {
            for (Index j = 0; j < 20; ++j) x[i][j] += shift[j] * deviation[j];
        }
        const Analysis analysis = analysis_of(x);
        check_rank(analysis, 6);
        CHECK(analysis.screening().outlier_rows.empty());
    }
    SECTION("a cluster with one value in common") {
        for (Index i = 0; i < 100; ++i) {
            for (Index j = 0; j < 20; ++j) x[i][j] += 9 * deviation[j];
            x[i][0] = mean[0] + 30 * deviation[0];
        }
        CHECK(analysis_of(x).screening().outlier_rows.empty());
    }
    SECTION("Student's t with 4 degrees of freedom") {
        const Grid normals = cloud(2000, 4, 6);
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (Index j = 0; j < 20; ++j) x[i][j] = (x[i][j] - mean[j]) / std::sqrt(dot(normals[i], normals[i]));
        }
        const Analysis analysis = analysis_of(x);
        check_rank(analysis, 5);
        CHECK(analysis.screening().outlier_rows.empty());
    }
}

TEST_CASE("rare columns are left out of the count, the MSE and an automatic PCA", "[screening]") {
    const Grid plain = factors_and_noise(2000, 12, 3, 0.02);
    Grid spikes(2000, Vector(2));
    for (Index i = 1; i <= 6; ++i) spikes[100 * i][0] = spikes[100 * i + 1][1] = std::pow(3, i);
    const Grid x = beside(plain, spikes);
    const Analysis analysis = analysis_of(x);
    check_rank(analysis, 3);
    CHECK(analysis.screening().rare_columns == Indices{12, 13});
    CHECK(analysis.screening().outlier_rows.empty());
    CHECK(analysis.network.growth().validation_mse.front() == Approx(12).epsilon(0.15));

    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.keep = Auto{}});
    const Vector values = eigenpairs(second_moments(z_scores(plain, plain))).values;
    CHECK(largest_difference(to_vector(pca.explained_variance_ratio()),
                             {values[0] / 12, values[1] / 12, values[2] / 12}) < 1e-10);
    CHECK(warns(pca.warnings(), "columns 13, 14 are constant but for a few rows"));
}

TEMPLATE_TEST_CASE("copied, converted and total columns add no dimension", "[screening]", float, double) {
    Grid x = factors_and_noise(2000, 20, 5, 0.2);
    const int kind = GENERATE(0, 1, 2, 3, 4);
    CAPTURE(kind);
    for (Vector& row : x) {
        const double total = std::reduce(row.begin(), row.end());
        if (kind == 0) row.push_back(row[3]);
        if (kind == 1) row.push_back(std::round(100 * (1.8 * row[0] + 32)) / 100);
        if (kind == 2) row.push_back(row[1] - row[5]);
        if (kind == 3) row.insert(row.begin(), total);
        if (kind == 4) row.insert(row.end(), {total, total / 20, row[0] + row[1] + row[5] + row[6]});
    }
    const Analysis analysis = analyze(device(), Data<TestType>(x).samples());
    check_rank(analysis, 5);
    CHECK(analysis.screening().repeated_columns == (kind == 3   ? Indices{0}
                                                    : kind == 4 ? Indices{20, 21, 22}
                                                                : Indices{20}));
}

TEST_CASE("rows that sum to a constant keep their rank", "[screening]") {
    const unsigned seed = GENERATE(1, 2, 3);
    Grid x = product(beside(cloud(3000, 5, seed), cloud(3000, 20, seed + 10)), [&] {
        Grid weights = cloud(5, 20, seed + 20);
        for (Index j = 0; j < 20; ++j) weights.emplace_back(20).at(j) = 0.4;
        return weights;
    }());
    for (Vector& row : x) {
        const double mean = std::reduce(row.begin(), row.end()) / 20;
        for (double& value : row) value -= mean;
    }
    check_rank(analysis_of(x), 5);
}

TEST_CASE("a column that varies only by rounding is constant in every method", "[screening]") {
    Grid x = factors_and_noise(200, 8, 3, 0.01);
    for (std::size_t i = 0; i < x.size(); ++i) x[i].push_back(i % 2 == 0 ? 0.3 : 0.1 + 0.2);
    Data<double> data(x);
    const Analysis analysis = analyze(device(), data.samples());
    check_rank(analysis, 3);

    const ZScale scaling = fit_zscale(device(), data.samples());
    x[0][8] = 0.31;
    CHECK(to_grid(scaling.transform(device(), Data<double>(x).view()))[0][8] == Approx(0.01));
    CHECK(scaling.screening().constant_columns == Indices{8});
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .standardize = true});
    for (const Vector& component : to_grid(pca.components())) CHECK(std::abs(component[8]) < 1e-12);
    for (const auto& warnings : {analysis.warnings, pca.warnings(),
                                 fit_gaussian(device(), data.samples(), {.keep = 3, .standardize = true}).warnings(),
                                 fit_lle(device(), data.samples(), {.standardize = true}).warnings()}) {
        CHECK(warns(warnings, "column 9 is constant"));
    }
}

TEST_CASE("ranks find the same far rows, and the same count", "[screening]") {
    Grid x = beside(factors_and_noise(900, 12, 3, 0.3), cloud(900, 1, 7));
    x[5][1] = 1e7;
    for (Index i = 600; i < 620; ++i) x[i][4] = -9999;
    Data<double> data(x);
    const Analysis alone = analyze(device(), data.samples());
    REQUIRE(alone.screening().outlier_rows.size() == 21);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = Auto{}});

    const std::array<Index, 5> starts{0, 10, 10, 610, 900};
    std::optional<Analysis> shared;
    std::array<Grid, 4> components;
    const MatrixView<const double> all = data.view();
    const auto errors = ThreadGroup::run(4, [&](Group& group) {
        const Device cpu = Device::cpu({.threads = 1});
        const int rank = group.rank();
        const auto share = all.slice_rows(starts.at(rank), starts.at(rank + 1) - starts.at(rank));
        if (auto analysis = analyze(group, cpu, share)) shared = std::move(analysis);
        components.at(rank) = to_grid(fit_pca(group, cpu, share, {.keep = Auto{}}).components());
    });
    CHECK(errors == std::vector<std::string>(4));
    CHECK(shared.value().screening().outlier_rows == alone.screening().outlier_rows);
    CHECK(shared.value().dimension.value == 4);
    CHECK(largest_difference(shared.value().network.growth().held_out_mse, alone.network.growth().held_out_mse) < 1e-3);
    for (const Grid& own : components) CHECK(largest_difference(own, to_grid(pca.components())) < 1e-9);
}

}  // namespace test
