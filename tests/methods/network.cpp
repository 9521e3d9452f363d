#include <cmath>

#include "support/network_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("conjugate nodes are the eigenvectors of the training rows", "[network]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{301, 7}, {1203, 71}, {31, 67}}));
    const auto [place, padding] =
        GENERATE(table<Place, Index>({{Place::host, 3}, {Place::device, 1}, {Place::source, 0}}));
    CAPTURE(rows, columns, place);
    Data<TestType> data(awkward(rows, columns), place, padding);
    const NetworkOptions options{.split = {0.7, 0.15, 0.15}, .seed = 11, .max_nodes = 3, .min_gain = 0};
    const Network network = fit_network(device(), data.samples(), options);

    Eigenpairs expected = eigenpairs(second_moments(scaled_part(data.stored(), options, Part::training)));
    expected.vectors.resize(3);
    CHECK(largest_difference(to_grid(network.encoder()), expected.vectors) < 2e-4);
    CHECK(to_grid(network.encoder()) == to_grid(network.decoder()));
    check_curves<TestType>(network, data.stored(), options);
    for (const NodeTraining& node : network.growth().nodes) CHECK(node.converged);
    CHECK(data.current() == data.stored());
}

TEMPLATE_TEST_CASE("a network encodes and decodes", "[network]", float, double) {
    const Place place = GENERATE(Place::host, Place::device);
    Data<TestType> data(awkward(777, 37), place, 2);
    const Grid& x = data.stored();
    const Network network = fit_network(device(), data.samples(), {.max_nodes = 3});
    const Grid training = rows_in(x, assign_parts(777), Part::training);
    CHECK(largest_difference(to_vector(network.mean()), means(training)) < 1e-10);

    const Matrix<TestType> codes = network.transform(device(), data.view());
    const Grid expected = product(z_scores(x, training), transpose(to_grid(network.encoder())));
    CHECK(largest_difference(to_grid(codes), expected) < 10 * kTolerance<TestType>);
    CHECK(largest_difference(to_grid(network.transform(device(), data.view().slice_rows(500, 1))), {expected[500]}) <
          10 * kTolerance<TestType>);

    // The data's own rounding is about 3e-5 of a deviation, at an offset of 250.
    const Grid decoded = z_scores(to_grid(network.inverse_transform(device(), codes)), training);
    CHECK(largest_difference(decoded, product(expected, to_grid(network.decoder()))) < 100 * kTolerance<TestType>);
}

TEST_CASE("growth stops at the first node that gains too little", "[network]") {
    Data<double> data(low_rank(1000, 12, 4, 0.3));
    const Vector all = fit_network(device(), data.samples(), {.min_gain = 0}).growth().validation_mse;
    REQUIRE(all.size() == 13);

    const double min_gain = GENERATE(0.2, 0.02);
    Index expected = 0;
    while (all[expected] - all[expected + 1] >= min_gain * all[0]) ++expected;
    const Network network = fit_network(device(), data.samples(), {.min_gain = min_gain});
    CHECK(network.n_components() == expected);
    CHECK(network.growth().stop == StopReason::min_gain);
}

TEST_CASE("a network says what cut it short", "[network]") {
    Data<float> data(low_rank(500, 30, 6, 0.01));
    const auto growth = [&](const NetworkOptions& options) {
        return fit_network(device(), data.samples(), options).growth();
    };

    CHECK(growth({}).warnings.empty());
    CHECK(growth({.max_nodes = 6}).warnings.empty());
    CHECK(growth({.max_nodes = 4}).stop == StopReason::max_nodes);
    CHECK(warns(growth({.max_nodes = 4}).warnings, "`max_nodes` at 4"));
    CHECK(warns(growth({.min_gain = 0.9}).warnings, "unexplained (100%)"));

    const Growth hurried = growth({.max_nodes = 2, .max_epochs = 2});
    CHECK(warns(hurried.warnings, "nodes 1, 2 did not converge in 2 epochs"));
    CHECK_FALSE(hurried.nodes[0].converged);
    CHECK(hurried.nodes[0].epochs == 2);
}

TEST_CASE("scores that overflow are an error", "[network]") {
    Data<float> data(low_rank(200, 16, 1, 0.01));
    const Network network = fit_network(device(), data.samples());
    Vector row;
    for (Index j = 0; j < 16; ++j)
        row.push_back(std::copysign(1e38 * std::min(network.scale()[j], 3.0), network.encoder()(0, j)));
    check_error<DataError>([&] { network.transform(device(), Data<float>(Grid{row}).view()); }, {"overflows float32"});
}

TEMPLATE_TEST_CASE("growth ends at the rank, even with no least gain", "[network]", float, double) {
    const Index rows = GENERATE(8, 400);
    Data<TestType> data(low_rank(rows, 15, 3, 0));
    const Network network = fit_network(device(), data.samples(), {.min_gain = 0});
    CHECK(network.n_components() == 3);
    CHECK(network.growth().stop == StopReason::exhausted);
}

TEST_CASE("a network with no nodes decodes every row to the mean", "[network]") {
    Data<double> data(Grid(50, {14.62, -3}), GENERATE(Place::host, Place::device));
    const Network network = fit_network(device(), data.samples());
    const Matrix<double> codes = network.transform(device(), data.view());
    CHECK(codes.columns() == 0);
    check_error<DataError>([&] { network.transform(device(), Data<double>(Grid{{1, NAN}}).view()); }, {"column 2"});
    CHECK(to_grid(network.inverse_transform(device(), codes)) == data.stored());
}

TEST_CASE("impossible network options are refused", "[network]") {
    Data<float> data(awkward(20, 3));
    const auto refuses = [&](const NetworkOptions& options, std::string_view phrase) {
        check_error<InvalidArgument>([&] { fit_network(device(), data.samples(), options); }, {phrase, "must be"});
    };
    refuses({.max_nodes = 0}, "`max_nodes` is 0");
    refuses({.min_gain = 1}, "`min_gain` is 1");
    refuses({.min_gain = NAN}, "`min_gain` is nan");
    refuses({.max_epochs = 0}, "`max_epochs` is 0");
    refuses({.learning_rate = -1}, "`learning_rate` is -1");
    refuses({.batch_size = 0}, "`batch_size` is 0");
}

}  // namespace test
