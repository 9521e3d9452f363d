#include <cmath>

#include "support/network_checks.hpp"
#include "support/random_reference.hpp"

namespace test {
namespace {

/// The literal procedure, from the documented start weights, for as many epochs as `network` took.
Weights train_by_hand(const Grid& z, const NetworkOptions& options, const Network& network) {
    constexpr std::uint64_t kStartWeights = std::uint64_t{1} << 56;
    Weights weights;
    for (const NodeTraining& node : network.growth().nodes) {
        const std::uint64_t stream = kStartWeights + 2 * weights.u.size();
        const Grid start = times({philox_normals(options.seed, stream, network.columns()),
                                  philox_normals(options.seed, stream + 1, network.columns())},
                                 0.01);
        weights.u.push_back(start[0]);
        weights.v.push_back(start[1]);
        train_last_node(z, weights, options.learning_rate, options.batch_size.value(), node.epochs);
        if (std::ranges::max(weights.v.back(), {}, [](double value) { return std::abs(value); }) < 0) {
            weights.u.back() = times({weights.u.back()}, -1).front();
            weights.v.back() = times({weights.v.back()}, -1).front();
        }
    }
    return weights;
}

}  // namespace

TEMPLATE_TEST_CASE("sgd takes the steps of plain backpropagation", "[sgd]", float, double) {
    const auto [rows, columns, batch_size, place] = GENERATE(table<Index, Index, Index, Place>({
        {41, 5, 1, Place::host},
        {403, 21, 37, Place::device},
        {2603, 45, 1500, Place::source},
        {300, 259, 1000, Place::device},
        {45, 301, 16, Place::host},
    }));
    CAPTURE(rows, columns, batch_size);
    Data<TestType> data(awkward(rows, columns), place, 3);
    const NetworkOptions options{.seed = 0xFEDC'BA98'7654'3210,
                                 .optimizer = Optimizer::sgd,
                                 .max_nodes = 2,
                                 .max_epochs = 14,
                                 .learning_rate = 1.5 / static_cast<double>(rows * columns),
                                 .batch_size = batch_size};
    const Network network = fit_network(device(), data.samples(), options);
    REQUIRE(network.n_components() == 2);

    const Weights expected = train_by_hand(scaled_part(data.stored(), options, Part::training), options, network);
    CHECK(largest_difference(to_grid(network.encoder()), expected.u) < 5 * kTolerance<TestType>);
    CHECK(largest_difference(to_grid(network.decoder()), expected.v) < 5 * kTolerance<TestType>);
    check_curves<TestType>(network, data.stored(), options);
    CHECK(warns(network.growth().warnings, "did not converge in 14 epochs"));
}

TEST_CASE("sgd gives the same network when a batch spans the blocks of a source", "[sgd]") {
    // Long enough for several blocks on the CPU. A GPU's blocks follow its memory limit.
    const Index rows = on_gpu() ? 3000 : 300'000;
    Data<double> data(low_rank(rows, 16, 2, 0.1), Place::source);
    const NetworkOptions options{.optimizer = Optimizer::sgd,
                                 .max_epochs = 12,
                                 .learning_rate = 0.2 / static_cast<double>(rows),
                                 .batch_size = 701};
    const Network streamed =
        fit_network(on_gpu() ? Device::cuda(0, {.memory_limit = 300'000}) : device(), data.samples(), options);
    const Network resident = fit_network(device(), data.view(), options);
    REQUIRE(resident.n_components() >= 2);
    CHECK(largest_difference(to_grid(streamed.encoder()), to_grid(resident.encoder())) < 1e-11);
}

TEMPLATE_TEST_CASE("sgd converges to the eigenvectors", "[sgd]", float, double) {
    Data<TestType> data(low_rank(500, 10, 3, 0.02));
    const Analysis analysis = analyze(device(), data.samples(), {{.optimizer = Optimizer::sgd, .learning_rate = 1e-4}});
    CHECK(analysis.dimension.network == 3);
    CHECK(analysis.warnings.empty());
    CHECK(largest_difference(analysis.alignment, Vector(3, 1.0)) < 1e-3);
}

TEST_CASE("the opening plateau is not taken for convergence", "[sgd]") {
    Data<double> data(low_rank(100, 4, 1, 0.02));
    const Network stuck = fit_network(device(), data.samples(), {.optimizer = Optimizer::sgd, .max_epochs = 50});
    CHECK(stuck.n_components() == 0);
    CHECK(warns(stuck.growth().warnings, "did not converge in 50 epochs, so the dimension may be higher"));
    if (!simulated()) CHECK(fit_network(device(), data.samples(), {.optimizer = Optimizer::sgd}).n_components() == 1);
}

TEMPLATE_TEST_CASE("a rate that diverges is an error", "[sgd]", float, double) {
    Data<TestType> data(low_rank(500, 10, 3, 0.02));
    const NetworkOptions options{.optimizer = Optimizer::sgd, .learning_rate = GENERATE(0.01, 1e30)};
    check_error<NumericalError>([&] { fit_network(device(), data.samples(), options); },
                                {"diverged", "`learning_rate`"});
}

TEST_CASE("a rate just past stability is an error too", "[sgd]") {
    Data<double> data(low_rank(100, 6, 1, 0.02));  // one batch of 80 rows, and an eigenvalue near 6
    const NetworkOptions options{.optimizer = Optimizer::sgd, .max_epochs = 200, .learning_rate = 1.1 / (80 * 6)};
    check_error<NumericalError>([&] { fit_network(device(), data.samples(), options); }, {"too high"});
}

TEST_CASE("the default batch is stable at the default rate", "[sgd]") {
    CHECK(default_batch_size(20) == 4096);
    CHECK(default_batch_size(183) == 4096);
    CHECK(default_batch_size(617) == 1024);
    CHECK(default_batch_size(10'000'000) == 1);
}

}  // namespace test
