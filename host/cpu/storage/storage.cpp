#include <fstream>
#include <string>

#include "core/host_matrix.hpp"
#include "core/threads.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/cpu.hpp"
#include "cpu/kernels/instruction_set.hpp"

namespace lowdim::cpu {
namespace {

std::string processor_name() {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    }
    return "CPU";
}

}  // namespace

Cpu::Cpu(int threads) : threads_(threads) {
    info = {.id = "cpu",
            .name = processor_name(),
            .libraries = blas::description() + "; " + std::string(name_of(instruction_set())),
            .cores = threads,
            .memory_bytes = host_memory_bytes()};
}

void Cpu::check(const void* /*data*/, Memory claimed) {
    if (claimed == Memory::device)
        throw InvalidArgument("the CPU cannot reach a matrix in device memory: download it, or use its device");
}

void Cpu::copy(const Samples& from, const AnyView& to) { from.read(to, threads_); }

}  // namespace lowdim::cpu

std::shared_ptr<lowdim::backend::HostBackend> lowdim::backend::open_cpu(const CpuOptions& options) {
    return std::make_shared<cpu::Cpu>(thread_count(options.threads));
}
