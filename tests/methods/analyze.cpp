#include <cmath>

#include "support/network_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("both estimates find a planted rank", "[analyze]", float, double) {
    const auto [rows, columns, rank] = GENERATE(table<Index, Index, Index>({{900, 17, 4}, {40, 63, 3}, {40, 40, 1}}));
    CAPTURE(rows, columns);
    Data<TestType> data(low_rank(rows, columns, rank, 0.02));
    const Analysis analysis = analyze(device(), data.samples());
    CHECK(analysis.dimension.spectrum == rank);
    CHECK(analysis.dimension.network == rank);
    CHECK(analysis.dimension.clear);
    CHECK(analysis.warnings.empty());
    CHECK(largest_difference(analysis.alignment, Vector(rank, 1.0)) < 1e-7);

    Eigenpairs expected = eigenpairs(second_moments(scaled_part(data.stored(), {}, Part::training)));
    expected.vectors.resize(rank);
    CHECK(largest_difference(analysis.spectrum.eigenvalues, expected.values) <
          kTolerance<TestType> * expected.values[0]);
    CHECK(largest_difference(to_grid(analysis.spectrum.eigenvectors), expected.vectors) < 10 * kTolerance<TestType>);
}

TEST_CASE("alignment is the cosine to the eigenvector, converged or not", "[analyze]") {
    Data<double> data(awkward(300, 12));
    const Analysis analysis = analyze(device(), data.samples(), {{.max_nodes = 1, .max_epochs = 1}});
    const Vector exact = eigenpairs(second_moments(scaled_part(data.stored(), {}, Part::training))).vectors[0];
    const double cosine = std::abs(dot(exact, to_grid(analysis.network.decoder())[0]));
    CHECK(cosine < 0.999);
    CHECK(std::abs(analysis.alignment[0] - cosine) < 1e-10);
}

TEST_CASE("nodes align with the span of eigenvectors that tie", "[analyze]") {
    // The training rows run through the corners of a cube, so R is the identity.
    const std::vector<Part> parts = assign_parts(100);
    Grid x;
    unsigned corner = 0;
    for (const Part part : parts) {
        const unsigned bits = part == Part::training ? corner++ : static_cast<unsigned>(x.size());
        x.push_back({1.0 * (bits & 1), 1.0 * (bits & 2), 1.0 * (bits & 4)});
    }
    Data<double> data(x);
    const Analysis analysis = analyze(device(), data.samples(), {{.max_nodes = 2, .min_gain = 0}});
    CHECK(largest_difference(analysis.spectrum.eigenvalues, Vector(3, 1.0)) < 1e-12);
    CHECK(largest_difference(analysis.alignment, Vector(2, 1.0)) < 1e-12);
    CHECK(analysis.spectrum.eigenvectors.rows() == 2);
}

TEST_CASE("noise has no clear gap, however few its rows", "[analyze]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{400, 8}, {12, 10}, {15, 90}}));
    Data<double> data(low_rank(rows, columns, 1, 1000));
    const Analysis analysis = analyze(device(), data.samples());
    CHECK_FALSE(analysis.dimension.clear);
    CHECK(analysis.dimension.spectrum == 0);
}

TEMPLATE_TEST_CASE("constant and repeated columns add no dimension", "[analyze]", float, double) {
    Grid x = low_rank(600, 3, 1, 10);
    const std::vector<Part> parts = assign_parts(600);
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i].insert(x[i].end(), {14.62, x[i][1], -1e-15 * x[i][2], parts[i] == Part::training ? 0 : 1e9});
    }
    Data<TestType> data(x);
    const Analysis analysis = analyze(device(), data.samples());
    CHECK(analysis.dimension.spectrum == 3);
    CHECK(analysis.dimension.network == 3);
    CHECK(std::abs(analysis.network.growth().train_mse.front() - 5) < 1e-12);
    CHECK(analysis.network.growth().validation_mse.back() < 1e-5);
    CHECK(warns(analysis.warnings, "columns 4, 7 are constant"));
    for (const Vector& node : to_grid(analysis.network.encoder())) CHECK(node[3] == 0);
}

TEST_CASE("the smallest data sets give finite answers", "[analyze]") {
    Data<double> constant(Grid(9, {1, 2}));
    const Analysis nothing = analyze(device(), constant.samples());
    CHECK(nothing.dimension.spectrum == 0);
    CHECK(nothing.dimension.network == 0);
    CHECK(nothing.spectrum.eigenvalues == Vector{0, 0});

    Data<double> line(Grid{{1}, {2}, {4}});
    CHECK(analyze(device(), line.samples()).dimension.value == 1);
}

TEST_CASE("very wide data needs no columns × columns matrix", "[analyze]") {
    Data<float> data(low_rank(14, simulated() ? 9000 : 200'000, 2, 0.02));
    const Analysis analysis = analyze(device(), data.samples());
    CHECK(analysis.dimension.spectrum == 2);
    CHECK(analysis.dimension.network == 2);
    check_curves<float>(analysis.network, data.stored(), {});
}

TEST_CASE("a run repeats bit for bit, and agrees with one CPU thread to rounding", "[analyze]") {
    Data<float> data(awkward(6000, 24));
    const NetworkOptions options{
        .seed = 7, .optimizer = GENERATE(Optimizer::conjugate, Optimizer::sgd), .max_nodes = 1, .learning_rate = 1e-5};
    const Analysis first = analyze(device(), data.samples(), {options});
    const Analysis again = analyze(device(), data.samples(), {options});
    CHECK(first.spectrum.eigenvalues == again.spectrum.eigenvalues);
    CHECK(to_grid(first.network.encoder()) == to_grid(again.network.encoder()));

    const Analysis serial = analyze(Device::cpu({.threads = 1}), data.samples(), {options});
    CHECK(largest_difference(first.spectrum.eigenvalues, serial.spectrum.eigenvalues) < 2e-5);
    CHECK(largest_difference(to_grid(first.network.encoder()), to_grid(serial.network.encoder())) < 1e-4);
}

}  // namespace test
