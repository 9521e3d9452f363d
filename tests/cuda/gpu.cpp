// What only a GPU has: memory of its own, which can run out, and streams.
#include "support/lle_checks.hpp"
#include "support/network_checks.hpp"
#include "support/pca_checks.hpp"
#include "support/projection_checks.hpp"

namespace test {
namespace {

Device with_memory(std::size_t bytes) {
    if (!on_gpu()) skip("LOWDIM_TEST_DEVICE is not cuda");
    device();
    return Device::cuda(0, {.memory_limit = bytes});
}

/// Raises the limit in small steps until `work` succeeds.
void check_every_limit(const std::function<void(const Device&)>& work) {
    int failures = 0;
    bool succeeded = false;
    for (Index limit = 64; !succeeded; limit += 192) {
        const Device small = with_memory(limit);
        try {
            work(small);
            succeeded = true;
        } catch (const OutOfMemory& error) {
            CHECK(std::string_view(error.what()).starts_with("out of device memory"));
            ++failures;
        }
        CHECK_NOTHROW(small.allocate<float>(1, limit / 4));
    }
    CHECK(failures > 10);
}

}  // namespace

TEMPLATE_TEST_CASE("data larger than the device streams through it", "[gpu][cuda][streamed]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{4001, 19}, {200, 2001}}));
    CAPTURE(rows, columns);
    Data<TestType> data(awkward(rows, columns), Place::host, 1);
    const Device small = with_memory(rows * columns * sizeof(TestType) * 3 / 4);
    const NetworkOptions options{.split = {0.6, 0.2, 0.2}, .max_nodes = 2};

    const Analysis streamed = analyze(small, data.samples(), {options});
    const Analysis resident = analyze(device(), data.samples(), {options});
    check_curves<TestType>(streamed.network, data.stored(), options);
    CHECK(largest_difference(streamed.spectrum.eigenvalues, resident.spectrum.eigenvalues) <
          kTolerance<TestType> * resident.spectrum.eigenvalues[0]);
    CHECK(largest_difference(to_grid(streamed.network.encoder()), to_grid(resident.network.encoder())) < 1e-4);

    const Grid z = to_grid(fit_zscale(small, data.samples()).transform(small, data.view()));
    CHECK(largest_difference(z, z_scores(data.stored(), data.stored())) < kTolerance<TestType>);
}

TEMPLATE_TEST_CASE("every PCA solver streams data larger than the device", "[gpu][cuda][streamed]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{4001, 19}, {60, 3001}}));
    const PcaSolver solver = GENERATE(PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized);
    CAPTURE(rows, name_of(solver));
    Data<TestType> data(offset_low_rank(rows, columns, 3), Place::host, 1);
    const Device small = with_memory(rows * columns * sizeof(TestType) * 9 / 10);
    check_model<TestType>(fit_pca(small, data.samples(), {.keep = 3, .solver = solver, .tolerance = 1e-11}),
                          data.stored(), 3);
}

TEST_CASE("a Gaussian matrix that is drawn once for many short blocks gives the same scores", "[gpu][cuda][streamed]") {
    Data<float> data(low_rank(60, 501, 2, 1), Place::host, 1);
    const Device small = with_memory(400'000);
    const RandomProjection model = fit_gaussian(small, data.samples(), {.keep = 19});
    check_scores<float>(to_grid(model.transform(small, data.view())), model, data.stored());
}

TEMPLATE_TEST_CASE("a projection streams rows and a matrix that are larger than the device", "[gpu][cuda][streamed]",
                   float, double) {
    Data<TestType> data(low_rank(60, 501, 2, 1), Place::host, 1);
    const Device small = with_memory(100'000);
    for (const RandomProjection& model : {fit_gaussian(small, data.samples(), {.keep = 99}),
                                          fit_sparse(small, data.samples(), {.keep = 99, .density = 0.1})}) {
        check_scores<TestType>(to_grid(model.transform(small, data.view().slice_rows(0, 9))), model,
                               first(data.stored(), 9));
    }
    const RandomProjection dense = fit_gaussian(small, data.samples(), {.keep = 99});
    CHECK(to_grid(dense.components(small)) == to_grid(dense.components(Device::cpu())));
    check_error<OutOfMemory>([&] { dense.materialized(small, Dtype::f32); }, {"out of device memory"});
}

TEST_CASE("neighbours are found in small tiles, with or without TF32", "[gpu][cuda][streamed]") {
    // The bound of TF32 rules out no pair within a tight cluster, so the search gives it up after one slab.
    const Grid spread = cloud(150, 64);
    Data<float> data(GENERATE(false, true) ? spread : stacked(spread, shifted(cloud(10, 64), 2000)));
    const Device small = with_memory(200'000);
    CHECK((lists_of(find_neighbors(small, data.samples(), {3})) == brute_neighbors(data.stored(), data.stored(), 3)));
    check_error<OutOfMemory>([&] { find_neighbors(with_memory(60'000), data.samples()); }, {"out of device memory"});
}

TEST_CASE("the host solves for the weights of very many neighbours", "[gpu][cuda]") {
    with_memory(0);
    Data<double> data(cloud(140, 3));
    const Lle model = fit_lle(Device::cpu(), data.samples(), {.n_neighbors = 130});
    Data<double> others(cloud(3, 3, 2));
    CHECK(largest_difference(to_grid(model.transform(device(), others.view())),
                             to_grid(model.transform(Device::cpu(), others.view()))) < 1e-9);
}

TEST_CASE("running out of memory at any point of an embedding is an error that leaks nothing", "[gpu][cuda]") {
    Data<double> data(cloud(14, 19));
    check_every_limit([&](const Device& small) {
        const Lle model = fit_lle(small, data.samples(), {.n_neighbors = 5});
        check_embedding(model, data.stored());
        const Matrix<double> scores = model.transform(small, data.view());
        CHECK(to_grid(scores) == to_grid(model.embedding()));
    });
}

TEST_CASE("running out of memory at any point of an analysis is an error that leaks nothing", "[gpu][cuda]") {
    Data<float> data(low_rank(60, 8, 1, 0.02));
    const NetworkOptions options{.optimizer = GENERATE(Optimizer::conjugate, Optimizer::sgd), .learning_rate = 1e-3};
    check_every_limit([&](const Device& small) {
        const Analysis analysis = analyze(small, data.samples(), {options});
        CHECK(analysis.dimension.network == 1);
        CHECK(analysis.network.transform(small, data.view()).rows() == 60);
    });
}

TEST_CASE("running out of memory at any point of a PCA is an error that leaks nothing", "[gpu][cuda]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{30, 12}, {12, 30}}));
    Data<float> data(low_rank(rows, columns, 2, 0.1));
    const PcaOptions options{.keep = 2,
                             .solver = GENERATE(PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized)};
    check_every_limit(
        [&](const Device& small) { check_model<float>(fit_pca(small, data.samples(), options), data.stored(), 2); });
}

TEST_CASE("the device works on after the GPU itself refuses an allocation", "[gpu][cuda]") {
    const Device unlimited = with_memory(SIZE_MAX);
    const auto floats = static_cast<Index>(unlimited.info().memory_bytes);
    check_error<OutOfMemory>([&] { unlimited.allocate<float>(1, floats); },
                             {"out of device memory", "are free on cuda:0"});
    Data<float> data(low_rank(100, 5, 2, 0.01));
    CHECK(analyze(unlimited, data.samples()).dimension.network == 2);
}

TEST_CASE("a matrix outlives its device, and is not taken for host memory", "[gpu][cuda]") {
    Data<float> data(awkward(10, 3));
    const Matrix<float> uploaded = with_memory(1000).upload(data.view());
    CHECK(to_grid(uploaded) == data.stored());
    check_error<InvalidArgument>(
        [&] {
            fit_zscale(device(), MatrixView<const float>{uploaded.data(), 10, 3});
        },
        {"marked as host memory"});
    check_error<InvalidArgument>([&] { fit_zscale(Device::cpu(), uploaded); }, {"CPU cannot reach"});
}

TEST_CASE("work can run on the caller's stream", "[gpu][cuda]") {
    with_memory(0);
    const Device on_default_stream = Device::cuda(0, {.stream = nullptr});
    Data<double> data(low_rank(300, 9, 2, 0.01), Place::device);
    CHECK(analyze(on_default_stream, data.samples()).dimension.network == 2);
}

TEST_CASE("the CPU takes the steps whose workspace the device could not hold", "[gpu][cuda][streamed]") {
    Data<double> data(offset_low_rank(150, 60, 3));
    const Device small = with_memory(sizeof(double) * 4 * 60 * 60);
    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::randomized})
        check_model<double>(fit_pca(small, data.samples(), {.keep = 3, .solver = solver, .tolerance = 1e-11}),
                            data.stored(), 3);
    const Grid square = second_moments(z_scores(data.stored(), data.stored()));
    CHECK(largest_difference(decompose(small, Data<double>(square).view()).eigenvalues, eigenpairs(square).values) <
          1e-11);
}

TEST_CASE("a product that is too large for one call is made in pieces", "[gpu][cuda][streamed]") {
    // Rows that are on the device go to one product, here with far more elements than 32 blocks have bytes.
    Data<float> data(cloud(900, 70), Place::device, 3);
    const Device small = with_memory(32'000);
    const RandomProjection model = fit_gaussian(Device::cpu(), Data<float>(data.stored()).samples(), {.keep = 40});
    Data<float> scores(Grid(900, Vector(40)), Place::device, 1);
    model.transform(small, data.samples(), scores.view());
    check_scores<float>(scores.current(), model, data.stored());
}

TEMPLATE_TEST_CASE("a few rows go through one kernel, both ways", "[gpu][cuda]", float, double) {
    const Index columns = GENERATE(3, 1100);
    Data<TestType> data(offset_low_rank(9, columns, 2), Place::device, 1);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .standardize = true});
    const Grid z = scaled(data.stored(), true);
    Data<TestType> scores(Grid(9, Vector(3)), Place::device, 2);
    pca.transform_async(device(), data.samples(), scores.view());
    device().wait();
    CHECK(largest_difference(scores.current(), product(z, transpose(to_grid(pca.components())))) <
          100 * kTolerance<TestType>);
    const Grid back = z_scores(to_grid(pca.inverse_transform(device(), scores.view())), data.stored());
    CHECK(largest_difference(back, product(scores.current(), to_grid(pca.components()))) < 1000 * kTolerance<TestType>);

    Data<TestType> on_host(data.stored());
    check_error<InvalidArgument>([&] { pca.transform_async(device(), on_host.samples(), scores.view()); },
                                 {"GPU's memory"});
}

TEST_CASE("each alternative gives the usual result", "[gpu][cuda]") {
    with_memory(0);
    const Device other = Device::cuda(0, {.alternative = GENERATE("floats", "syrk", "syevd", "cublas", "barriers")});
    Data<double> data(offset_low_rank(600, 30, 3), Place::device);
    const Pca pca = fit_pca(other, data.samples(), {.keep = 3});
    check_model<double>(pca, data.stored(), 3);
    CHECK(largest_difference(to_grid(pca.transform(other, data.view().slice_rows(0, 4))),
                             product(first(scaled(data.stored(), false), 4), transpose(to_grid(pca.components())))) <
          1e-10);
    const NetworkOptions options{
        .optimizer = Optimizer::sgd, .max_nodes = 1, .min_gain = 0, .max_epochs = 3, .batch_size = 300};
    CHECK(largest_difference(
              to_grid(fit_network(other, data.samples(), options).decoder()),
              to_grid(fit_network(Device::cpu(), Data<double>(data.stored()).samples(), options).decoder())) < 1e-12);
    check_error<InvalidArgument>([] { Device::cuda(0, {.alternative = "other"}); }, {"'other'", "syrk"});
}

TEST_CASE("vectors too long for shared memory train from global memory", "[gpu][cuda][streamed]") {
    with_memory(0);
    Data<double> data(low_rank(12, 4001, 1, 0.05));
    const NetworkOptions options{.optimizer = Optimizer::sgd, .max_nodes = 1, .max_epochs = 6, .learning_rate = 1e-5};
    const Network expected = fit_network(Device::cpu(), data.samples(), options);
    REQUIRE(expected.n_components() == 1);
    CHECK(largest_difference(to_grid(fit_network(device(), data.samples(), options).decoder()),
                             to_grid(expected.decoder())) < 1e-12);
}

}  // namespace test
