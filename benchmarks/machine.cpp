#include "machine.hpp"

#include <omp.h>

#include <array>
#include <functional>

#include "clock.hpp"

namespace bench {
namespace {

/// The first call comes before the ceilings, which would warm it up.
Processor start(const std::function<Device()>& open, std::optional<Index> ceiling_side) {
    std::optional<Device> device;
    const double opening = seconds_of([&] { device = open(); });
    Processor processor{device.value(), opening};

    constexpr std::array<float, 8> kValues{1, 2, 4, 3, 5, 9, 8, 6};
    const auto fit = [&] { fit_pca(processor.device, MatrixView<const float>{kValues.data(), 4, 2}); };
    const double first = seconds_of(fit);
    processor.first_call_seconds = std::max(0.0, first - seconds_of(fit));
    processor.ceilings = measure_ceilings(processor.device, ceiling_side);
    return processor;
}

}  // namespace

Machine Machine::open(const std::string& device, int threads, std::optional<Index> ceiling_side) {
    Machine machine{start([&] { return Device::cpu({threads}); }, ceiling_side), !device.starts_with("cuda")};
    omp_set_num_threads(machine.cpu.device.info().cores);  // for the bare calls
    if (device == "cpu") return machine;

    machine.gpu_options.host.threads = threads;
    if (device.starts_with("cuda:")) machine.gpu_index = std::stoi(device.substr(5));
    try {
        machine.gpu = start([&] { return Device::cuda(machine.gpu_index, machine.gpu_options); }, ceiling_side);
        machine.may_take_every_gpu = !device.starts_with("cuda:") && list_devices().devices.size() > 2;
    } catch (const DeviceError& error) {
        if (!machine.times_cpu || list_devices().cuda_problem.empty()) throw;
        machine.cuda_problem = error.what();
    }
    return machine;
}

std::optional<Bound> bound_of(const StageTime& stage, const Machine& machine) {
    const Ceilings& rates = stage.device == "cpu" ? machine.cpu.ceilings : machine.gpu.value().ceilings;
    const Work& work = stage.work;
    const std::array<Bound, 3> floors{{
        {"GEMM", work.operations / (work.precision == Dtype::f32 ? rates.f32_operations : rates.f64_operations)},
        {"copy", work.bytes / rates.copy_bytes},
        {"upload", rates.upload_bytes ? work.transferred / *rates.upload_bytes : 0},
    }};
    const Bound longest = std::ranges::max(floors, {}, &Bound::share);
    if (longest.share == 0 || stage.seconds <= 0) return std::nullopt;
    return Bound{longest.ceiling, longest.share / stage.seconds};
}

}  // namespace bench
