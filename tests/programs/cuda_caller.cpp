// A program that uses CUDA itself, as lowdim's callers do. tests/cuda runs its scenes, each in a process of its own.
//
// usage: lowdim-cuda-caller SCENE [ARGUMENT]    in a folder with x.npy, of float32
#include <cuda_runtime_api.h>

#include <cmath>
#include <iostream>
#include <map>

#include "lowdim/lowdim.hpp"

namespace {

using namespace lowdim;
using Rows = MatrixView<const float>;

void expect(bool holds, const std::string& what) {
    if (!holds) throw std::runtime_error("expected " + what);
}

void check(cudaError_t status) { expect(status == cudaSuccess, std::string("no ") + cudaGetErrorName(status)); }

template <class Kind>
void expect_error(const std::function<void()>& action) {
    try {
        action();
    } catch (const Kind& error) {
        std::cout << error.what() << '\n';
        return;
    }
    expect(false, "an error");
}

void expect_scores(const Model& model, Rows rows, Rows scores) {
    const Matrix<float> expected = model.transform(Device::cpu(), rows);
    for (Index i = 0; i < rows.rows; ++i) {
        for (Index k = 0; k < scores.columns; ++k)
            expect(std::abs(scores(i, k) - expected(i, k)) < 1e-4 * (1 + std::abs(expected(i, k))), "the CPU's scores");
    }
}

/// Prints the sweeps or the nodes. Any other name is a PCA that chooses its solver.
void fit_resident(Rows x, const std::string& method) {
    const Device device = Device::cuda();
    const Matrix<float> rows = device.upload(x);
    PcaOptions options{.keep = 16, .standardize = true};
    if (method == "covariance") options.solver = PcaSolver::covariance;
    if (method == "randomized") options.solver = PcaSolver::randomized;
    if (method == "analyze") {
        std::cout << analyze(device, rows).dimension.network;
    } else if (method == "neighbors") {
        find_neighbors(device, rows, {10});
    } else {
        std::cout << fit_pca(device, rows, options).convergence().value_or(Convergence()).sweeps;
    }
}

/// One transform of 32 rows for each kind of model, and then so many more.
void serve(Rows x, const std::string& count) {
    const Device cpu = Device::cpu();
    const Device device = Device::cuda();
    const Matrix<float> rows = device.upload(x.slice_rows(0, 32));
    const std::vector<Model> models{fit_pca(cpu, x, {.keep = 3, .standardize = true}), fit_zscale(cpu, x),
                                    fit_gaussian(cpu, x, {.keep = 3, .standardize = true}),
                                    fit_network(cpu, x, {.max_nodes = 2})};
    for (const Model& model : models) {
        Matrix<float> scores = device.allocate<float>(32, model.n_components());
        for (int call = 0; call <= std::stoi(count) / std::ssize(models); ++call)
            model.transform_async(device, rows, scores.view());
        device.wait();
        expect_scores(model, x.slice_rows(0, 32), device.download(scores));
    }
}

void replay_graph(Rows x, const std::string& count) {
    const Index length = std::stoi(count);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const Device device = Device::cuda(0, {.stream = stream, .memory_limit = 1 << 20});
    const auto captured = [&](const std::function<void()>& queue) {
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t executable = nullptr;
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        queue();
        check(cudaStreamEndCapture(stream, &graph));
        check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        return executable;
    };

    const Device cpu = Device::cpu();
    for (const Model& model : std::vector<Model>{fit_pca(cpu, x, {.keep = 3}), fit_sparse(cpu, x, {.keep = 3})}) {
        Matrix<float> rows = device.upload(x.slice_rows(0, length));
        Matrix<float> scores = device.allocate<float>(length, 3);
        const auto transform = [&] { model.transform_async(device, rows, scores.view()); };
        captured([&] { expect_error<InvalidArgument>(transform); });
        transform();
        model.transform(device, rows, scores.view());
        captured([&] { expect_error<InvalidArgument>([&] { model.transform(device, rows, scores.view()); }); });
        cudaGraphExec_t graph = captured(transform);

        // Running out of memory makes the device take back what it can.
        expect_error<OutOfMemory>([&] { device.allocate<float>(1, 1 << 20); });
        device.copy(x.slice_rows(length, length), rows.view());
        check(cudaGraphLaunch(graph, stream));
        device.wait();
        expect_scores(model, x.slice_rows(length, length), device.download(scores));

        check(cudaMemsetAsync(rows.data(), 0xFF, sizeof(float), stream));  // a NaN
        check(cudaGraphLaunch(graph, stream));
        expect_error<DataError>([&] { device.wait(); });
        device.wait();
    }
}

std::optional<Device> outlives_main;
Matrix<float> outlives_its_device;

/// Works on cuda:1 while another GPU is the current one.
void stay_current(Rows x, const std::string& index) {
    check(cudaSetDevice(std::stoi(index)));
    const auto expect_unchanged = [&] {
        int current = -1;
        check(cudaGetDevice(&current));
        check(cudaGetLastError());
        expect(current == std::stoi(index), "the current device to stay");
    };
    {
        const Device device = Device::cuda(1);
        expect_unchanged();
        outlives_its_device = device.upload(x);
        const Pca pca = fit_pca(device, outlives_its_device, {.keep = 3});
        expect_scores(pca, x, pca.transform(device, x));
        expect_unchanged();
    }
    expect_unchanged();
    fit_pca(outlives_main.emplace(Device::cuda(1)), x, {.keep = 3});
}

/// Prints models and scores, having first taken all of the GPU's memory but so many bytes.
void crowd(Rows x, const std::string& bytes_left) {
    std::size_t free = 0;
    std::size_t total = 0;
    void* taken = nullptr;
    check(cudaMemGetInfo(&free, &total));
    check(cudaMalloc(&taken, free - std::min<std::size_t>(free, std::stoul(bytes_left))));
    const Device device = Device::cuda();
    const Samples rows = device.hold(x);
    const Pca pca = fit_pca(device, rows, {.keep = 3, .solver = PcaSolver::randomized});
    const auto scores = std::get<Matrix<float>>(pca.transform(device, rows));
    std::cout.write(reinterpret_cast<const char*>(scores.data()), scores.rows() * 3 * Index{sizeof(float)});
    std::cout << to_bytes(fit_zscale(device, rows)) << to_bytes(pca) << to_bytes(fit_network(device, x))
              << to_bytes(fit_network(
                     device, x,
                     {.optimizer = Optimizer::sgd, .max_nodes = 1, .min_gain = 0, .max_epochs = 2, .batch_size = 300}));
}

/// Prints what "auto" takes for a large job, and why.
void choose(Rows x, const std::string& /*nothing*/) {
    const auto [device, reason] = choose_device({.operations = 1e18});
    expect(Device::best().info().id == device.info().id, "Device::best to agree");
    expect_scores(fit_zscale(Device::cpu(), x), x, fit_zscale(device, x).transform(device, x));
    std::cout << device.info().id << ": " << reason;
    for (const std::string& warning : device.info().warnings) std::cerr << warning << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
    const std::map<std::string, void (*)(Rows, const std::string&)> scenes{
        {"resident", fit_resident}, {"serve", serve}, {"graph", replay_graph},
        {"current", stay_current},  {"crowd", crowd}, {"auto", choose}};
    expect(count > 1, "a scene");
    const Table table = read_table({"x.npy"});
    scenes.at(arguments[1])(table.samples().view<float>(), count > 2 ? arguments[2] : "");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
