// The solvers, and the choice between them.
#include <cmath>
#include <random>

#include "support/pca_checks.hpp"

namespace test {
namespace {

template <Real T>
Matrix<T> normals(Index rows, Index columns, unsigned seed = 1) {
    std::mt19937 engine(seed);
    std::normal_distribution<T> normal;
    Matrix<T> x(rows, columns);
    std::generate_n(x.data(), rows * columns, [&] { return normal(engine); });
    return x;
}

}  // namespace

TEMPLATE_TEST_CASE("every solver gives the textbook's model", "[pca]", float, double) {
    const auto [rows, columns, place, standardize] = GENERATE(table<Index, Index, Place, bool>({
        {5, 3, Place::host, false},
        {1031, 21, Place::device, true},
        {2500, 9, Place::source, false},
        {33, 33, Place::host, true},
        {13, 1301, Place::device, false},
        {21, 701, Place::source, true},
        {9, 40, Place::host, false},
    }));
    const PcaSolver solver =
        GENERATE(PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized);
    CAPTURE(rows, columns, name_of(solver));
    Data<TestType> data(offset_low_rank(rows, columns, 3), place, 1);
    const Pca pca = fit_pca(device(), data.samples(),
                            {.keep = 3, .standardize = standardize, .solver = solver, .tolerance = 1e-11});

    check_model<TestType>(pca, data.stored(), 3);
    CHECK(pca.solver() == (solver == PcaSolver::automatic ? PcaSolver::covariance : solver));
    CHECK(pca.convergence().has_value() == (solver == PcaSolver::randomized));
    CHECK(pca.warnings().empty());
    CHECK(data.current() == data.stored());
}

TEMPLATE_TEST_CASE("the randomized solver sweeps the rows until its residual is small", "[pca]", float, double) {
    const auto [rows, columns, place] =
        GENERATE(table<Index, Index, Place>({{231, 215, Place::source}, {211, 701, Place::host}}));
    Vector singular_values;
    for (int k = 0; k < 200; ++k) singular_values.push_back(100 * std::pow(0.995, k));  // slow enough for a restart
    Data<TestType> data(with_singular_values(rows, columns, singular_values), place, 3);
    const auto fit = [&](PcaOptions options) {
        options.keep = 3;
        options.solver = PcaSolver::randomized;
        return fit_pca(device(), data.samples(), options);
    };
    const auto residual_of = [&](const Pca& pca) {
        const Grid components = to_grid(pca.components());
        const Grid images = product(product(components, transpose(data.stored())), data.stored());
        double largest = 0;
        for (Index k = 0; k < 3; ++k) {
            Vector residual = times({images[k]}, std::pow(pca.singular_values()[k], -2)).front();
            std::ranges::transform(residual, components[k], residual.begin(), std::minus());
            largest = std::max(largest, std::sqrt(dot(residual, residual)));
        }
        return largest;
    };

    const Pca tight = fit({.tolerance = 1e-4});
    CHECK(tight.convergence().value().sweeps > 6);
    CHECK(residual_of(tight) < 1.1e-4);
    CHECK(largest_relative_difference(tight.singular_values(), first(singular_values, 3)) < 2e-6);
    CHECK(tight.warnings().empty());
    check_orthonormal(tight);

    const Pca cut_short = fit({.max_sweeps = 3});
    CHECK(std::abs(cut_short.convergence().value().residual / residual_of(cut_short) - 1) < 1e-3);
    CHECK(warns(cut_short.warnings(), "did not converge"));
    CHECK(to_grid(fit({.max_sweeps = 3}).components()) == to_grid(cut_short.components()));
    CHECK(to_grid(fit({.seed = 1, .max_sweeps = 3}).components()) != to_grid(cut_short.components()));
}

TEST_CASE("auto iterates where that is cheaper, and changes solver where it does not converge", "[choice]") {
    Matrix<float> x = normals<float>(1400, 1500);
    const Pca flat = fit_pca(device(), x, {.keep = 2, .max_sweeps = 4});
    CHECK(flat.solver() == PcaSolver::covariance);
    CHECK(flat.warnings().empty());

    for (Index i = 0; i < x.rows(); ++i) {
        x(i, 0) *= 30;
        x(i, 1) *= 20;
    }
    const Pca quick = fit_pca(device(), x, {.keep = 2});
    const Pca exact = fit_pca(device(), x, {.keep = 2, .solver = PcaSolver::covariance});
    CHECK(quick.solver() == PcaSolver::randomized);
    CHECK(largest_relative_difference(quick.explained_variance(), to_vector(exact.explained_variance())) < 2e-6);
    CHECK(largest_difference(to_grid(quick.components()), to_grid(exact.components())) < 1e-4);
    CHECK(quick.components()(0, 0) > 0.99);
}

TEST_CASE("auto loses no component to the rounding of a quicker route", "[choice]") {
    if (simulated()) return;
    const auto [rows, columns] = GENERATE(table<Index, Index>({{1400, 1500}, {100'000, 150}}));
    Matrix<double> x = normals<double>(rows, columns);
    for (Index i = 0; i < rows; ++i) {
        x(i, 0) *= 30;
        for (double& value : x.row(i)) value += i % 2 == 0 ? 1e7 : -1e7;
    }
    const Pca pca = fit_pca(device(), x, {.keep = 2});
    CHECK(pca.solver() == PcaSolver::svd);
    CHECK(std::abs(pca.explained_variance()[1] / 900 - 1) < 0.1);
    CHECK(pca.warnings().empty());
}

TEST_CASE("float32 rows far from the origin", "[pca]") {
    Data<float> data({{10001, 10000}, {10000, 10001}});
    const PcaSolver solver = GENERATE(PcaSolver::automatic, PcaSolver::svd, PcaSolver::randomized);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 2, .solver = solver});
    CHECK(largest_difference(to_grid(pca.components()), times({{1, -1}, {1, 1}}, std::sqrt(0.5))) < 1e-12);
    CHECK(largest_difference(to_vector(pca.explained_variance()), {1, 0}) < 1e-12);
}

TEST_CASE("the means of 2²⁶ float32 rows", "[pca]") {
    const Index rows = Index{1} << (simulated() ? 15 : 26);
    Matrix<float> x(rows, 2);
    std::uint32_t state = 1;
    std::generate_n(x.data(), 2 * rows,
                    [&] { return static_cast<float>((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24F; });
    const Pca pca = fit_pca(device(), x);
    const double tolerance = simulated() ? 1e-2 : 1e-4;
    CHECK(largest_difference(to_vector(pca.mean()), {0.5, 0.5}) < tolerance);
    CHECK(largest_difference(to_vector(pca.explained_variance()), {1.0 / 12, 1.0 / 12}) < tolerance);
}

TEST_CASE("the first component of pure noise is the exact one", "[pca]") {
    const Matrix<float> x = normals<float>(simulated() ? 5000 : 100'000, 20);
    const Vector expected = principal_axes(scaled(to_grid(x), false)).vectors.front();
    CHECK(largest_difference(to_grid(fit_pca(device(), x, {.keep = 1}).components()), {expected}) < 1e-4);
}

TEMPLATE_TEST_CASE("a unit changes only the variances", "[pca]", float, double) {
    const double unit = std::ldexp(1.0, GENERATE(-1, 1) * (std::same_as<TestType, float> ? 100 : 480));
    const auto [rows, columns] = GENERATE(table<Index, Index>({{40, 7}, {7, 40}}));
    Data<TestType> plain(offset_low_rank(rows, columns, 3));
    Data<TestType> data(times(plain.stored(), unit));
    const Eigenpairs expected = principal_axes(scaled(plain.stored(), false));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .whiten = true});
    CHECK(largest_relative_difference(pca.explained_variance(),
                                      times({first(expected.values, 3)}, unit * unit).front()) < 1e-4);
    CHECK(largest_difference(to_grid(pca.components()), first(expected.vectors, 3)) < 1e-4);
    CHECK(largest_difference(deviations(to_grid(pca.transform(device(), data.view()))),
                             Vector(3, std::sqrt(1 - 1 / static_cast<double>(rows)))) < 1e-4);
}

TEST_CASE("bad options and bad data are named", "[pca]") {
    Data<double> data(awkward(6, 4));
    const auto refused = [&](const PcaOptions& options, std::string_view phrase) {
        check_error<InvalidArgument>([&] { fit_pca(device(), data.samples(), options); }, {phrase});
    };
    refused({.keep = 0}, "`keep` is 0");
    refused({.keep = 5}, "`keep` is 5, but must be from 1 to 4");
    refused({.keep = Variance{1.5}}, "`variance` is 1.5");
    refused({.keep = Variance{NAN}}, "`variance` is nan");
    refused({.keep = Mle{}, .solver = PcaSolver::randomized}, "must be a count");
    refused({.tolerance = 0}, "`tolerance` is 0");
    refused({.max_sweeps = 0}, "`max_sweeps` is 0");

    const PcaOptions options{.keep = 1,
                             .solver = GENERATE(PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized)};
    PcaOptions cancelling = options;
    cancelling.progress = [](const Progress&) { return false; };
    check_error<Cancelled>([&] { fit_pca(device(), data.samples(), cancelling); }, {"cancelled"});
    check_error<DataError>([&] { fit_pca(device(), data.view().slice_rows(0, 1), options); }, {"only 1 row"});
    Data<double> huge(times(data.stored(), 1e200));
    check_error<DataError>([&] { fit_pca(device(), huge.samples(), options); }, {"overflows", "`standardize`"});
    data.view()(4, 2) = NAN;
    check_error<DataError>([&] { fit_pca(device(), data.samples(), options); }, {"row 5, column 3"});
}

}  // namespace test
