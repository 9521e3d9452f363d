#include <omp.h>
#include <pthread.h>

#include <fstream>
#include <string>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"

namespace lowdim::cpu {
namespace {

std::string processor_name() {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    }
    return "CPU";
}

DeviceInfo describe(int threads) {
    return {.id = "cpu",
            .name = processor_name(),
            .libraries = blas::description(),
            .cores = threads,
            .memory_bytes = backend::host_memory_bytes(),
            .warnings = blas::warnings()};
}

}  // namespace
}  // namespace lowdim::cpu

namespace lowdim::backend {

std::shared_ptr<Backend> open_cpu(const CpuOptions& options) {
    // A child of fork has none of OpenMP's threads, and would wait for them for ever unless they end before it.
    [[maybe_unused]] static const int kHooked =
        pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
    const int threads = options.threads > 0 ? options.threads : omp_get_max_threads();
    return std::make_shared<Backend>(Backend{
        .info = cpu::describe(threads),
        .storage = cpu::make_storage(threads),
        .algebra = cpu::make_algebra(threads),
        .random = cpu::make_random(threads),
        .statistics = cpu::make_statistics(threads),
        .products = cpu::make_products(threads),
        .maps = cpu::make_maps(threads),
        .gaussian = cpu::make_gaussian(threads),
        .sparse = cpu::make_sparse(threads),
        .neighborhoods = cpu::make_neighborhoods(threads),
        .meters = cpu::make_meters(threads),
        .trainers = {std::bind_front(cpu::make_conjugate, threads), std::bind_front(cpu::make_sgd, threads)},
        .sparse_algebra = cpu::make_sparse_algebra(threads),
    });
}

}  // namespace lowdim::backend
