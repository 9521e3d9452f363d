#include "cli/device_choice.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"

namespace lowdim::cli {

Device open_device(const Settings& settings, double operations) {
    Device cpu = Device::cpu({settings.threads});
    if (settings.device == "cpu") return cpu;
    if (settings.device == "cuda") return Device::cuda();
    if (settings.device != "auto")
        return Device::cuda(std::stoi(settings.device.substr(settings.device.find(':') + 1)));

    // About what one core does in the time that it takes to load CUDA's libraries and start a GPU.
    constexpr double kOperationsPerCore = 3e10;
    if (operations < kOperationsPerCore * cpu.info().cores) {
        print_note(settings, "using the CPU: the job is too small to repay starting a GPU");
        return cpu;
    }
    try {
        Device gpu = Device::cuda();
        print_note(settings, fmt::format("using {}, {}", gpu.info().id, gpu.info().name));
        return gpu;
    } catch (const Error& error) {
        print_note(settings, fmt::format("using the CPU: {}", error.what()));
        return cpu;
    }
}

}  // namespace lowdim::cli
