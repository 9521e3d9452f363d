#include "peak_memory.hpp"

#include <malloc.h>

#include <fstream>

namespace bench {
namespace {

std::optional<double> resident_peak() {
    constexpr std::string_view kField = "VmHWM:";
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(kField)) return 1024 * std::stod(line.substr(kField.size()));
    }
    return std::nullopt;
}

}  // namespace

PeakMemory::PeakMemory(Device device) : device_(std::move(device)) {
    if (take_peak_memory(device_)) return;
    malloc_trim(0);  // or memory that was freed before would be used again unseen
    constexpr const char* kResetPeak = "5";
    if (std::ofstream("/proc/self/clear_refs") << kResetPeak << std::flush) resident_before_ = resident_peak();
}

std::optional<double> PeakMemory::bytes() const {
    if (const auto on_gpu = take_peak_memory(device_)) return static_cast<double>(*on_gpu);
    if (!resident_before_) return std::nullopt;
    return std::max(0.0, resident_peak().value_or(0) - *resident_before_);
}

}  // namespace bench
