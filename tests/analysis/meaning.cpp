// What components mean, and which rows lie outside: against R, against plain loops, and by the limits' own promise.
#include <numeric>

#include "support/factor_data.hpp"
#include "support/files.hpp"
#include "support/pca_reference.hpp"

namespace test {
namespace {

Vector magnitudes_in(const Matrix<double>& matrix, Index column) {
    Vector values = transpose(to_grid(matrix))[column];
    for (double& value : values) value = std::abs(value);
    return values;
}

double sum_of(const Vector& values) { return std::reduce(values.begin(), values.end()); }

/// From FactoMineR's `PCA`, and R's `varimax`, `qbeta` and `qf`, for z-scaled columns.
struct Known {
    std::string file;
    Strings others;
    Vector first_correlations, second_contributions, third_cos2;  ///< of those columns
    Vector row_cos2, row_contributions;                           ///< of the first row
    Vector rotated_correlations, rotated_variances;               ///< of the first column; with a divisor of N
    double fitted_t2, new_t2;
    double simulated_q;  ///< the 99% quantile of the χ² variables weighted by the eigenvalues left out
};

const std::vector<Known> kKnown{{"tables/penguins.csv",
                                 {"year"},
                                 {0.7554625, 0.5247482},
                                 {0.1602679, 0.6364315},
                                 {0.9136721, 4.023608e-06},
                                 {0.9112571, 0.0006101797},
                                 {0.003608352, 8.612775e-06},
                                 {0.9198262, 0.002027578},
                                 {2.113044, 1.413228},  // NOLINT(modernize-use-std-numbers)
                                 9.1132291,
                                 9.3910637,
                                 2.566},
                                {"tables/wisc_bc_data.csv",
                                 {"id"},
                                 {0.7977668, 0.5579027, 0.01432118},
                                 {0.01075879, 0.003564817, 0.00416669},
                                 {0.6876316, 0.2635269, 0.0002444703},
                                 {0.7366868, 0.03309951, 0.01099694},
                                 {0.01118243, 0.001172492, 0.0007867607},
                                 {0.9590304, 0.1036684, 0.1319309},
                                 {10.52037, 7.079189, 4.191355},
                                 11.261677,
                                 11.509786,
                                 22.56}};

}  // namespace

TEST_CASE("the real tables' shares, rotations and limits are R's", "[tables]") {
    const Known& known = GENERATE(from_range(kKnown));
    const Table table = read_table({data_file(known.file)}, {.drop = known.others, .missing = Missing::drop});
    PcaOptions options{.keep = known.row_cos2.size(), .standardize = true, .limits = true};
    const Pca pca = fit_pca(device(), table.samples(), options);
    const ColumnShares columns = column_shares(pca);
    CHECK(largest_difference(magnitudes_in(columns.correlations, 0), known.first_correlations) < 1e-6);
    CHECK(largest_difference(magnitudes_in(columns.contributions, 1), known.second_contributions) < 1e-6);
    CHECK(largest_difference(magnitudes_in(columns.cos2, 2), known.third_cos2) < 1e-6);
    const RowShares rows = row_shares(device(), pca, table.samples());
    CHECK(largest_difference(to_grid(rows.cos2).front(), known.row_cos2) < 1e-6);
    CHECK(largest_difference(to_grid(rows.contributions).front(), known.row_contributions) < 1e-8);
    CHECK(outlier_limits(pca, {.fitted = true}).t2 == Approx(known.fitted_t2).epsilon(1e-7));
    CHECK(outlier_limits(pca).t2 == Approx(known.new_t2).epsilon(1e-7));
    CHECK(outlier_limits(pca, {.fitted = true}).q.value() == Approx(known.simulated_q).epsilon(0.02));

    options.rotate = Rotation::varimax;
    const Pca rotated = fit_pca(device(), table.samples(), options);
    CHECK(largest_difference(magnitudes_in(column_shares(rotated).correlations, 0), known.rotated_correlations) < 1e-5);
    CHECK(largest_difference(times({to_vector(rotated.explained_variance())}, 1 - 1 / pca.effective_rows()),
                             {known.rotated_variances}) < 1e-4);
}

TEST_CASE("correlations and shares are those of the scores, however they are scaled or turned", "[meaning]") {
    const auto [standardize, whiten, rotate] = GENERATE(table<bool, bool, Rotation>(
        {{false, false, Rotation::none}, {true, true, Rotation::none}, {false, true, Rotation::varimax}}));
    Data<double> data(awkward(70, 6));
    const Pca pca =
        fit_pca(device(), data.samples(), {.keep = 3, .standardize = standardize, .whiten = whiten, .rotate = rotate});
    const Grid scores = scaled(to_grid(pca.transform(device(), data.view())), true);
    CHECK(largest_difference(second_moments(scores), identity(3)) < 1e-10);
    CHECK(largest_difference(to_grid(column_shares(pca).correlations),
                             times(product(transpose(scores), scaled(data.stored(), true)), 1. / 70)) < 1e-10);
    const Grid contributions = to_grid(row_shares(device(), pca, data.samples()).contributions);
    for (Index k = 0; k < 3; ++k) CHECK(contributions[9][k] == Approx(scores[9][k] * scores[9][k] / 70));
}

TEST_CASE("a rotation changes the axes, and not the space, the likelihood or the limits", "[meaning]") {
    Data<double> data(awkward(70, 6));
    const Pca plain = fit_pca(device(), data.samples(), {.keep = 3, .limits = true});
    const Scratch folder;
    save(fit_pca(device(), data.samples(), {.keep = 3, .rotate = Rotation::varimax, .limits = true}),
         folder.path() / "model");
    const Pca rotated = load<Pca>(folder.path() / "model");
    const auto rebuilt = [&](const Pca& pca) {
        return to_grid(pca.inverse_transform(device(), pca.transform(device(), data.view())));
    };
    CHECK(largest_difference(to_grid(rotated.components()), to_grid(plain.components())) > 0.01);
    CHECK(largest_difference(rebuilt(rotated), rebuilt(plain)) < 1e-9);
    CHECK(largest_difference(rotated.log_likelihood(device(), data.samples()),
                             plain.log_likelihood(device(), data.samples())) < 1e-9);
    const Outliers turned = find_outliers(device(), rotated, data.samples());
    const Outliers expected = find_outliers(device(), plain, data.samples());
    CHECK(largest_difference(turned.t2, expected.t2) < 1e-9);
    CHECK(turned.limits.q.value() == Approx(expected.limits.q.value()));
}

TEMPLATE_TEST_CASE("T² and Q are their formulas, and their columns' parts sum to them", "[meaning]", float, double) {
    Grid x = low_rank(90, 8, 2, 0.1);
    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.keep = 2, .limits = true});
    const Eigenpairs axes = principal_axes(scaled(x, false));
    const Vector mean = means(x);
    x[5][6] += 3;
    Data<TestType> data(x, Place::device, 1);
    const Outliers found = find_outliers(device(), pca, data.samples());
    const OutlierCauses causes = outlier_causes(device(), pca, data.samples());
    for (const Index i : {0, 5, 89}) {
        Vector z = data.stored()[i];
        std::ranges::transform(z, mean, z.begin(), std::minus());
        const double along = std::pow(dot(z, axes.vectors[0]), 2);
        const double second = std::pow(dot(z, axes.vectors[1]), 2);
        CHECK(found.t2[i] == Approx(along / axes.values[0] + second / axes.values[1]));
        CHECK(found.q[i] == Approx(dot(z, z) - along - second));
        CHECK(sum_of(to_grid(causes.t2)[i]) == Approx(found.t2[i]));
        CHECK(sum_of(to_grid(causes.q)[i]) == Approx(found.q[i]));
    }
    CHECK(found.is_outside(5));
    CHECK(leading_entries(causes.q.row(5), 1) == Indices{6});
}

TEST_CASE("a step along a component with no variance counts towards Q", "[meaning]") {
    Grid x = beside(cloud(30, 3), Grid(30, {1}));
    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.whiten = GENERATE(false, true)});
    x[0][3] = 11;
    const Outliers found = find_outliers(device(), pca, Data<double>(x).samples());
    CHECK(found.q[0] == Approx(100));
    CHECK(found.q[0] > found.limits.q.value());
    CHECK(found.q[1] < found.limits.q.value());
    CHECK(outlier_causes(device(), pca, Data<double>(x).samples()).q(0, 3) == Approx(100));
}

TEST_CASE("1% of normal rows exceed each 99% limit", "[likelihood][cpu]") {
    constexpr Index kFits = 40;
    constexpr Index kNew = 1000;
    const auto [rows, columns, solver] = GENERATE(table<Index, Index, PcaSolver>(
        {{1000, 5, PcaSolver::automatic}, {300, 20, PcaSolver::automatic}, {500, 40, PcaSolver::randomized}}));
    Data<double> data(factors_and_noise(kFits * (rows + kNew), columns, 3, 0.3));
    for (const bool fitted : {false, true}) {
        Vector shares(2);
        for (Index fit = 0; fit < kFits; ++fit) {
            const MatrixView<double> own = data.view().slice_rows(fit * (rows + kNew), rows);
            const Pca pca = fit_pca(device(), own, {.keep = 3, .standardize = true, .solver = solver, .limits = true});
            const Outliers found =
                find_outliers(device(), pca, fitted ? own : data.view().slice_rows(fit * (rows + kNew) + rows, kNew),
                              {.fitted = fitted});
            for (std::size_t i = 0; i < found.q.size(); ++i) {
                const double one = 1 / static_cast<double>(kFits * found.q.size());
                shares[0] += found.t2[i] > found.limits.t2 ? one : 0;
                shares[1] += found.q[i] > found.limits.q.value() ? one : 0;
            }
        }
        CAPTURE(rows, fitted, shares);
        CHECK(largest_difference(shares, {0.01, 0.01}) < 0.0025);
    }
}

TEST_CASE("one unscaled column that holds the variance is named", "[likelihood][cpu]") {
    Grid x = cloud(50, 3);
    CHECK_FALSE(doubt_about_units(fit_pca(device(), Data<double>(x).samples())));
    for (Vector& row : x) row[1] *= 1000;
    Data<double> data(x);
    CHECK(warns({doubt_about_units(fit_pca(device(), data.samples()), Strings{"m", "grams", "s"}).value()}, "grams"));
    CHECK_FALSE(doubt_about_units(fit_pca(device(), data.samples(), {.standardize = true})));
}

}  // namespace test
