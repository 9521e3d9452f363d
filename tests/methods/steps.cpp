#include <numeric>

#include "support/pca_checks.hpp"
#include "support/sparse_data.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

Grid log_normalized(Grid x, double total) {
    for (Vector& row : x) {
        const double sum = std::reduce(row.begin(), row.end());
        for (double& value : row) value = sum > 0 ? std::log(1 + value * total / sum) : 0;
    }
    return x;
}

Grid tfidf(Grid x) {
    Vector weights;
    for (const Vector& column : transpose(x)) {
        const auto rows = static_cast<double>(column.size());
        weights.push_back(std::log((1 + rows) / (1 + rows - static_cast<double>(std::ranges::count(column, 0.0)))) + 1);
    }
    for (Vector& row : x) {
        std::ranges::transform(row, weights, row.begin(), std::multiplies());
        if (dot(row, row) > 0) row = times({row}, 1 / std::sqrt(dot(row, row)))[0];
    }
    return x;
}

}  // namespace

TEST_CASE("the steps follow their formulas, on rows of any kind", "[steps]") {
    Grid x = sparse_counts(40, 15, 0.3);
    std::ranges::fill(x[5], 0.0);
    SparseData<double> sparse(x, GENERATE(Form::messy_csr, Form::csc, Form::source, Form::device));
    Data<double> dense(x, Place::device);
    for (const Samples& rows : {sparse.samples(), dense.samples()}) {
        const auto after = [&](const StepOptions& options) {
            return values_of(fit_steps(device(), rows, options).apply(device(), rows));
        };
        CHECK(largest_difference(after({.normalize = 1e4, .log1p = true}), log_normalized(x, 1e4)) < 1e-13);
        CHECK(largest_difference(after({.tfidf = true}), tfidf(x)) < 1e-14);
    }
}

TEST_CASE("the most variable columns are those that vary most for their mean", "[steps]") {
    // Column j is m ± d. Those from 10 on have ten times the mean, and far larger variances.
    Grid x(2, Vector(22));
    for (Index j = 0; j < 20; ++j) {
        const double mean = j < 10 ? 100 : 1000;
        const double step = (j == 3 || j == 17 ? 0.5 : 0.1 + 0.001 * static_cast<double>(j)) * mean;
        x[0][j] = mean - step;
        x[1][j] = mean + step;
    }
    x[0][21] = x[1][21] = 100;
    SparseData<double> counts(x);
    CHECK(fit_steps(device(), counts.samples(), {.log1p = true, .top_variable = 2}).kept == std::vector<Index>{3, 17});
    const Steps all = fit_steps(device(), counts.samples(), {.top_variable = 21});
    CHECK(all.kept.size() == 20);
    CHECK(warns(all.warnings, "keeps 20 columns"));

    for (Vector& row : x) std::ranges::transform(row, row.begin(), [](double value) { return std::log1p(value); });
    CHECK(fit_steps(device(), SparseData<double>(x).samples(), {.top_variable = 2}).kept == std::vector<Index>{3, 17});
}

TEST_CASE("a model keeps its steps, and ranks fit the same ones", "[steps]") {
    SparseData<double> data(sparse_counts(60, 30, 0.3));
    const StepOptions options{.normalize = 100, .log1p = true, .top_variable = 8, .tfidf = true};
    const Steps steps = fit_steps(device(), data.samples(), options);
    Grid expected;
    for (const Index j : steps.kept) expected.push_back(transpose(log_normalized(data.stored(), 100))[j]);
    expected = tfidf(transpose(expected));

    const Pca inner = fit_pca(device(), steps.apply(device(), data.samples()), {.keep = 2});
    const SavedModel saved = SavedModel::from_bytes(to_bytes(inner.after(steps)));
    const auto pca = saved.as<Pca>();
    check_model<double>(pca, expected, 2);
    CHECK(saved.format_version() == 2);
    CHECK(pca.columns() == 30);
    CHECK(pca.columns_after_steps() == std::ssize(steps.kept));
    const Grid scores = product(scaled(expected, false), transpose(to_grid(pca.components())));
    CHECK(relative_difference(scores_of(pca, Data<double>(data.stored()).samples()), scores) < 1e-12);
    Data<double> stepped(expected);
    CHECK(largest_difference(pca.log_likelihood(device(), data.samples()),
                             inner.log_likelihood(device(), stepped.samples())) < 1e-9);
    check_error<InvalidArgument>([&] { pca.after(steps); }, {"steps already"});

    Steps shared;
    const auto errors = ThreadGroup::run(3, [&](Group& group) {
        const Samples share =
            data.samples().slice_rows(group.rank() == 2 ? 25 : 0, std::array{25, 0, 35}[group.rank()]);
        if (Steps own = fit_steps(group, Device::cpu({1}), share, options); group.rank() == 1) shared = std::move(own);
    });
    REQUIRE(errors == std::vector<std::string>(3));
    CHECK(shared.kept == steps.kept);
    CHECK(shared.idf == steps.idf);
}

TEST_CASE("logarithms that are given as counts get a warning", "[steps]") {
    const Grid counts = sparse_counts(40, 15, 0.3);
    const StepOptions options{.normalize = 1e4, .log1p = true};
    CHECK(fit_steps(device(), SparseData<double>(counts).samples(), options).warnings.empty());
    CHECK(warns(fit_steps(device(), SparseData<double>(log_normalized(counts, 1e4)).samples(), options).warnings,
                "logarithms already"));
}

TEST_CASE("a value that a step cannot take is named", "[steps]") {
    const auto refused = [](double value, const StepOptions& options, std::string_view phrase) {
        SparseData<double> data({{1, 2}, {3, 0}, {4, value}});
        check_error<RowError>(
            [&] { fit_pca(device(), fit_steps(device(), data.samples(), options).apply(device(), data.samples())); },
            {"row 3, column 2", phrase});
    };
    refused(-1, {.log1p = true}, "`log1p`");
    refused(-0.5, {.normalize = 1}, "`normalize`");
    refused(NAN, {.normalize = 1, .top_variable = 1}, "NaN");
    check_error<DataError>(
        [] {
            fit_steps(device(), SparseData<double>({{1, 2}, {3, -0.5}}).samples(), {.top_variable = 1});
        },
        {"column 2", "-0.5", "`layer`"});
    check_error<InvalidArgument>([] { check(StepOptions{.normalize = 0}); }, {"`normalize` is 0"});
}

}  // namespace test
