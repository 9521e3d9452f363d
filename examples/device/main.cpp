// PCA of the caller's own device memory, on the caller's own stream, into the caller's own buffer.
#include <cuda_runtime_api.h>

#include <iostream>
#include <lowdim/lowdim.hpp>
#include <vector>

namespace {

constexpr lowdim::Index kRows = 1000;
constexpr lowdim::Index kColumns = 20;
constexpr lowdim::Index kComponents = 5;

void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

lowdim::MatrixView<float> allocate(lowdim::Index columns, cudaStream_t stream) {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, kRows * columns * sizeof(float), stream));
    return {.data = static_cast<float*>(memory), .rows = kRows, .columns = columns, .memory = lowdim::Memory::device};
}

void reduce_on(cudaStream_t stream) {
    const auto device = lowdim::Device::cuda(0, {.stream = stream});
    const lowdim::MatrixView<float> x = allocate(kColumns, stream);
    const lowdim::MatrixView<float> scores = allocate(kComponents, stream);

    // lowdim's work queues behind whatever fills `x`, so there is no need to wait for it.
    const auto made = lowdim::generate_low_rank<float>(lowdim::Device::cpu(), {.rows = kRows, .columns = kColumns});
    check(cudaMemcpyAsync(x.data, made.data(), kRows * kColumns * sizeof(float), cudaMemcpyHostToDevice, stream));
    const lowdim::Pca pca = lowdim::fit_pca(device, x, {.keep = kComponents, .standardize = true, .whiten = true});
    pca.transform(device, x, scores);

    std::vector<float> on_host(kRows * kComponents);
    check(cudaMemcpyAsync(on_host.data(), scores.data, on_host.size() * sizeof(float), cudaMemcpyDeviceToHost, stream));
    check(cudaFreeAsync(x.data, stream));
    check(cudaFreeAsync(scores.data, stream));
    check(cudaStreamSynchronize(stream));

    double squares = 0;
    for (const float score : on_host) squares += score * score;
    std::cout.precision(4);
    std::cout << "whitened scores have variance " << squares / (kRows - 1) / kComponents << '\n';
}

}  // namespace

int main() try {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    reduce_on(stream);  // the stream must outlive the device
    check(cudaStreamDestroy(stream));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
