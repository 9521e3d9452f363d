#include "cli/device_choice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/console.hpp"

namespace lowdim::cli {

Device open_device(const Settings& settings, double operations) {
    Device cpu = Device::cpu({settings.threads});
    const CudaOptions options{.host = {settings.threads}};
    if (settings.device == "cpu") return cpu;
    if (settings.device == "cuda") return Device::cuda(0, options);
    if (settings.device != "auto")
        return Device::cuda(std::stoi(settings.device.substr(settings.device.find(':') + 1)), options);

    if (!repays_gpu(operations, cpu)) {
        print_note(settings, "using the CPU: the job is too small to repay starting a GPU");
        return cpu;
    }
    try {
        Device gpu = Device::cuda(0, options);
        print_note(settings, fmt::format("using {}, {}", gpu.info().id, gpu.info().name));
        return gpu;
    } catch (const Error& error) {
        print_note(settings, fmt::format("using the CPU: {}", error.what()));
        return cpu;
    }
}

double product_operations(const Samples& samples, Index other_side) {
    return static_cast<double>(samples.rows()) * static_cast<double>(samples.columns()) *
           static_cast<double>(other_side);
}

double map_operations(const Samples& samples, Index other_side, double density) {
    constexpr double kSparseSlowdown = 4;
    return 2 * product_operations(samples, other_side) * std::min(kSparseSlowdown * density, 1.0);
}

double neighbor_operations(const Samples& queries, Index points) {
    constexpr Index kMostColumnsForATree = 8;  // with which the CPU looks at few of the pairs
    return queries.columns() > kMostColumnsForATree ? 2 * product_operations(queries, points) : 0;
}

double spectrum_operations(const Samples& samples) {
    const Index side = std::min(samples.rows(), samples.columns());
    return product_operations(samples, side) + 30 * std::pow(side, 3);
}

double network_operations(const Samples& samples, Optimizer optimizer) {
    constexpr Index kSgdOperationsPerElement = 10'000;
    return spectrum_operations(samples) +
           (optimizer == Optimizer::sgd ? product_operations(samples, kSgdOperationsPerElement) : 0);
}

}  // namespace lowdim::cli
