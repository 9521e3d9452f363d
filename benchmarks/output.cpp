#include "output.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kRow = "{:<14}{:<32}{:>9}{:>9}{:>9}{:>9}{:>10}{:>9}  {}\n";

std::optional<double> seconds_of(const std::optional<Measurement>& measurement) {
    return measurement ? std::optional(measurement->seconds) : std::nullopt;
}

std::string milliseconds(std::optional<double> seconds) {
    return seconds ? fmt::format("{:.{}f}", 1000 * *seconds, *seconds < 0.01 ? 2 : 1) : "-";
}

std::string ratio(std::optional<double> above, std::optional<double> below) {
    return above && below ? fmt::format("{:.2f}", *above / *below) : "-";
}

Json to_json(const std::optional<Device>& device) {
    if (!device) return nullptr;
    const DeviceInfo& info = device->info();
    return {{"id", info.id}, {"name", info.name}, {"cores", info.cores}, {"libraries", info.libraries}};
}

Json to_json(const std::optional<Measurement>& measurement) {
    return measurement ? Json{{"seconds", measurement->seconds}, {"error", measurement->error}} : Json();
}

}  // namespace

void print_heading(const Devices& devices, int repeats) {
    fmt::print("lowdim {}, the median of {} after a warm-up\n", version(), repeats);
    if (devices.cpu) {
        const DeviceInfo& cpu = devices.cpu->info();
        fmt::print("CPU: {}; threads: {}; {}\n", cpu.name, cpu.cores, cpu.libraries);
    }
    if (devices.gpu) fmt::print("GPU: {}; {}\n", devices.gpu->info().name, devices.gpu->info().libraries);
    if (!devices.cuda_problem.empty()) fmt::print("GPU: none, since {}\n", devices.cuda_problem);
    fmt::print("\n");
    fmt::print(kRow, "workload", "data", "CPU ms", "GPU ms", "CPU/GPU", "bare ms", "CPU/bare", "error", "check");
}

void print_row(const Result& result) {
    const std::optional<double> cpu = seconds_of(result.cpu);
    const std::optional<double> gpu = seconds_of(result.gpu);
    fmt::print(kRow, result.name, result.data, milliseconds(cpu), milliseconds(gpu), ratio(cpu, gpu),
               milliseconds(result.bare_seconds), ratio(cpu, result.bare_seconds),
               fmt::format("{:.0e}", result.error()),
               result.right() ? "ok" : fmt::format("WRONG: over {:.0e}", result.tolerance));
    std::fflush(stdout);
}

void print_json(const Devices& devices, int repeats, std::span<const Result> results) {
    Json workloads = Json::object();
    for (const Result& result : results) {
        workloads[std::string(result.name)] = {
            {"data", result.data},
            {"cpu", to_json(result.cpu)},
            {"gpu", to_json(result.gpu)},
            {"bare_seconds", result.bare_seconds ? Json(*result.bare_seconds) : Json()},
            {"tolerance", result.tolerance},
            {"right", result.right()}};
    }
    const Json all{{"version", version()},
                   {"repeats", repeats},
                   {"cpu", to_json(devices.cpu)},
                   {"gpu", to_json(devices.gpu)},
                   {"cuda_problem", devices.cuda_problem.empty() ? Json() : Json(devices.cuda_problem)},
                   {"workloads", workloads}};
    fmt::print("{}\n", all.dump(2));
}

}  // namespace bench
