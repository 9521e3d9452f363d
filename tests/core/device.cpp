#include <cmath>

#include "support/harness.hpp"

namespace test {

TEMPLATE_TEST_CASE("matrices go to the device and back", "[device]", float, double) {
    Data<TestType> from(awkward(37, 11), Place::host, 3);
    const Matrix<TestType> uploaded = device().upload(from.view());
    CHECK(uploaded.memory() == (on_gpu() ? Memory::device : Memory::host));
    CHECK(to_grid(uploaded) == from.stored());

    Data<TestType> to(Grid(37, Vector(11)), Place::device, 2);
    device().copy(uploaded, to.view());
    CHECK(to.current() == from.stored());
    check_error<InvalidArgument>([&] { device().copy(uploaded, to.view().slice_rows(0, 5)); }, {"37 × 11", "5 × 11"});
}

TEST_CASE("a view that makes no sense is refused", "[device]") {
    const std::vector<float> values(12);
    using View = MatrixView<const float>;
    check_error<InvalidArgument>([&] { fit_zscale(device(), View{values.data(), 3, 4, 2}); }, {"stride of 2"});
    check_error<InvalidArgument>([&] { fit_zscale(device(), View{values.data(), -3, 4}); }, {"negative"});
    check_error<InvalidArgument>([&] { fit_zscale(device(), View{nullptr, 3, 4}); }, {"null"});
    check_error<InvalidArgument>(
        [&] {
            fit_zscale(device(), View{values.data(), 3, 4, 4, Memory::device});
        },
        {"device memory"});
    check_error<OutOfMemory>([] { device().allocate<double>(Index{1} << 40, Index{1} << 40); }, {"no memory"});
}

TEST_CASE("the list of devices starts with the CPU, and says why a GPU is missing", "[device]") {
    const DeviceList list = list_devices({.threads = 2});
    CHECK(list.devices.front().id == "cpu");
    CHECK(list.devices.front().cores == 2);
    CHECK(list.cuda_problem.empty() == (list.devices.size() > 1));
    CHECK(Device::best().info().id == (list.cuda_problem.empty() ? "cuda:0" : "cpu"));
    check_error<DeviceError>([] { Device::cuda(999); },
                             {list.cuda_problem.empty() ? "no cuda:999" : list.cuda_problem});
    check_error<InvalidArgument>([] { Device::cpu({.threads = -1}); }, {"`threads` is -1"});
}

TEST_CASE("a device's name is one of a few forms", "[device]") {
    for (const char* name : {"", "gpu", "cuda:", "cuda:0,", "cuda:,1", "cuda:0 1", "cuda:-1", "cuda:all,1", "cuda0"})
        check_error<InvalidArgument>([&] { choose_device({.name = name}); }, {"`device`", "cuda:all"});
    check_error<InvalidArgument>([] { choose_device({.name = "cuda:1,0,1"}); }, {"cuda:1 twice"});
    check_error<InvalidArgument>([] { choose_device({.name = "cuda:0,1", .data_on = 2}); }, {"the data is on cuda:2"});
}

TEST_CASE("rows that a device holds give the same results, and so does any slice of them", "[device]") {
    Data<float> data(awkward(200, 7), Place::host, 2);
    const Samples all = GENERATE(false, true) ? data.samples() : Samples(&data.view()(199, 0), 200, 7, -9);
    const ZScale model = fit_zscale(device(), all);
    const auto scores = [&](const Samples& rows) { return values_of(model.transform(device(), rows)); };
    const Grid expected = scores(all);

    const Samples held = device().hold(all);
    CHECK(to_bytes(fit_zscale(device(), held)) == to_bytes(model));
    CHECK(scores(held.slice_rows(61, 100)) == Grid(expected.begin() + 61, expected.begin() + 161));
    CHECK(scores(all.slice_rows(199, 1)) == Grid{expected.back()});
    const Grid others = values_of(all.slice_columns(1, 6));
    CHECK(largest_difference(to_vector(fit_zscale(device(), all.slice_columns(1, 6)).mean()), means(others)) < 1e-9);
}

TEST_CASE("a callback can cancel any stage, and the device works on", "[device]") {
    Data<float> data(low_rank(200, 6, 2, 0.02));
    const std::string stage = GENERATE("moments", "network", "spectrum");
    const ProgressCallback cancel = [&](const Progress& progress) { return progress.stage != stage; };
    check_error<Cancelled>([&] { analyze(device(), data.samples(), {{.progress = cancel}}); }, {stage});
    CHECK(analyze(device(), data.samples()).dimension.network == 2);
}

TEMPLATE_TEST_CASE("generated data has its rank, offsets and noise, alike on every device", "[device]", float, double) {
    const LowRankOptions options{.rows = 2001, .columns = 13, .rank = 3, .seed = 0x1234'5678'9ABC'DEF0};
    const Grid x = to_grid(generate_low_rank<TestType>(device(), options));
    CHECK(std::abs(means(x)[0] - 250) < 1.5);
    CHECK(std::abs(means(x)[1] + 7) < 0.1);
    const Vector eigenvalues = eigenpairs(second_moments(z_scores(x, x))).values;
    CHECK(eigenvalues[2] > 0.5);
    CHECK(largest_difference(Vector(eigenvalues.begin() + 3, eigenvalues.end()), Vector(10, 0.03 * 0.03)) < 2e-4);

    const Grid serial = to_grid(generate_low_rank<TestType>(Device::cpu({.threads = 1}), options));
    CHECK(largest_difference(z_scores(x, x), z_scores(serial, x)) < 10 * kTolerance<TestType>);
    check_error<InvalidArgument>([] { generate_low_rank<TestType>(device(), {.columns = 3}); }, {"`rank` is 5", "3"});
}

}  // namespace test
