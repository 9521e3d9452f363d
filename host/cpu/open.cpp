#include <fstream>
#include <string>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"
#include "cpu/threads.hpp"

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
    const int threads = cpu::thread_count(options.threads);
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
