#include "support/pca_checks.hpp"
#include "support/sparse_data.hpp"

namespace test {

TEMPLATE_TEST_CASE("a truncated SVD is that of the rows as they are", "[svd]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{80, 20}, {20, 50}}));
    const PcaSolver solver = GENERATE(PcaSolver::automatic, PcaSolver::svd, PcaSolver::randomized);
    const bool is_sparse = GENERATE(false, true);
    CAPTURE(rows, solver, is_sparse);
    Grid x = sparse_counts(rows, columns, 0.12);
    for (Vector& row : x) row[4] = 60;
    Data<TestType> dense(x);
    SparseData<TestType> sparse(x);
    const Samples samples = is_sparse ? sparse.samples() : dense.samples();
    const auto svd =
        SavedModel::from_bytes(to_bytes(fit_svd(device(), samples, {4, solver, 0, 1e-11}))).template as<TruncatedSvd>();

    const Eigenpairs expected = eigenpairs(second_moments(x));
    const Grid scores = product(x, transpose(first(expected.vectors, 4)));
    const Vector spreads = deviations(x);
    Vector singular_values;
    Vector variances;
    for (Index k = 0; k < 4; ++k) {
        singular_values.push_back(std::sqrt(expected.values[k] * static_cast<double>(rows)));
        variances.push_back(std::pow(deviations(scores)[k], 2));
    }
    const double tolerance = 200 * kTolerance<TestType>;
    CHECK(largest_relative_difference(svd.singular_values(), singular_values) < tolerance);
    CHECK(largest_relative_difference(svd.explained_variance(), variances) < tolerance);
    CHECK(largest_relative_difference(svd.explained_variance_ratio(),
                                      times({variances}, 1 / dot(spreads, spreads))[0]) < tolerance);
    CHECK(largest_difference(to_grid(svd.components()), first(expected.vectors, 4)) < 10 * tolerance);
    CHECK(relative_difference(scores_of(svd, samples), scores) < 10 * tolerance);
}

TEST_CASE("a truncated SVD can keep as many components as rows, and gives the rows back", "[svd]") {
    Data<double> data(cloud(3, 7));
    const TruncatedSvd svd = fit_svd(device(), data.samples(), {.keep = 3});
    CHECK(largest_difference(to_grid(svd.inverse_transform(device(), svd.transform(device(), data.view())).view()),
                             data.stored()) < 1e-12);
    check_error<InvalidArgument>([&] { fit_svd(device(), data.samples(), {.keep = 4}); }, {"`keep` is 4"});
}

TEST_CASE("the variance of a component that follows a large mean keeps its digits", "[svd]") {
    Grid x = cloud(200, 3);
    for (Vector& row : x) row[0] += 1e7;
    Data<double> data(x);
    const TruncatedSvd svd = fit_svd(device(), data.samples(), {.keep = 1});
    const double expected = deviations(product(scaled(x, false), transpose(to_grid(svd.components()))))[0];
    CHECK(svd.explained_variance()[0] == Approx(expected * expected).epsilon(1e-8));
}

TEST_CASE("float32 columns with large means do not hide the singular values below them", "[svd]") {
    Grid x = sparse_counts(200, 12, 0.3);
    for (Vector& row : x) row[0] += 2e6, row[1] += 2e6;
    Data<float> narrow(x);
    Data<double> wide(narrow.stored());
    const TruncatedSvd expected = fit_svd(Device::cpu(), wide.samples(), {.keep = 4, .solver = PcaSolver::svd});
    CHECK(largest_relative_difference(fit_svd(device(), narrow.samples(), {.keep = 4}).singular_values(),
                                      to_vector(expected.singular_values())) < 1e-4);
}

}  // namespace test
