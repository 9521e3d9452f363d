// The results for people to read.

#include <fmt/format.h>

#include <cstdio>

#include "build_info.hpp"
#include "output.hpp"

namespace bench {
namespace {

std::string milliseconds(double seconds) {
    return fmt::format("{:.{}f}", 1000 * seconds, seconds < 1e-4 ? 4 : seconds < 0.01 ? 2 : seconds < 0.1 ? 1 : 0);
}

std::string with_spread(const Measurement* measurement) {
    if (measurement == nullptr) return "-";
    if (measurement->seconds.size() == 1) return milliseconds(measurement->median());
    return fmt::format("{} {:>4}", milliseconds(measurement->median()),
                       fmt::format("±{:.0f}%", 100 * measurement->spread()));
}

/// Whether a side has a line of its own, under its workload's.
bool is_extra(Side side) { return side == Side::gpu_alternative || side == Side::gpus_from_host; }

std::string_view label_of(Side side, const Measurement& measurement) {
    return measurement.alternative.empty() ? name_of(side) : measurement.alternative;
}

std::string data_of(const Result& result) {
    const Shape& shape = result.shape;
    return fmt::format("{} × {} {}{} {:.13}", shape.rows, shape.columns, name_of(result.dtype),
                       shape.count > 0 ? fmt::format(" k={}", shape.count) : "", result.data);
}

std::string ratio(const Measurement* above, const Measurement* below) {
    return above != nullptr && below != nullptr ? fmt::format("{:.2f}", above->median() / below->median()) : "-";
}

std::string first_call(const Measurement* measurement) {
    return measurement != nullptr ? milliseconds(measurement->first_seconds) : "-";
}

std::string megabytes(const Measurement* measurement) {
    return measurement != nullptr && measurement->peak_bytes ? fmt::format("{:.0f}", *measurement->peak_bytes / 1e6)
                                                             : "-";
}

std::string share_of_ceiling(const StageTime& stage, const Machine& machine) {
    const std::optional<Bound> bound = bound_of(stage, machine);
    return bound ? fmt::format(" at {:.0f}% of {}", 100 * bound->share, bound->ceiling) : "";
}

std::string verdict(const Result& result, const Measurement& main, const Machine& machine) {
    if (!result.failure.empty()) return "FAILED " + result.failure;
    if (!result.right()) return fmt::format("WRONG: the error is over {:.0e}", result.tolerance);
    const StageTime longest = std::ranges::max(main.stages, {}, &StageTime::seconds);
    return longest.name + share_of_ceiling(longest, machine);
}

/// The cells of a line, of which those of a device that is not timed are left out.
struct Line {
    std::string workload;
    std::string data;
    std::array<std::string, 4> cpu;
    std::array<std::string, 4> gpu;
    std::string speed_up;
    std::string error;
    std::string remark;

    void print(const Machine& machine) const {
        fmt::print("{:<16}{:<38}", workload, data);
        if (machine.times_cpu) fmt::print("{:>12}{:>7}{:>6}{:>7}", cpu[0], cpu[1], cpu[2], cpu[3]);
        if (machine.gpu) fmt::print("{:>12}{:>12}{:>7}{:>6}", gpu[0], gpu[1], gpu[2], gpu[3]);
        if (machine.times_cpu && machine.gpu) fmt::print("{:>11}", speed_up);
        fmt::print("{:>7}  {}\n", error, remark);
    }
};

void print_processor(const char* kind, const Processor& processor) {
    const DeviceInfo& info = processor.device.info();
    const Ceilings& rates = processor.ceilings;
    fmt::print("{}: {}, {} {}; {}\n", kind, info.name, info.cores, info.id == "cpu" ? "threads" : "multiprocessors",
               info.libraries);
    fmt::print("     ceilings: copy {:.0f} GB/s, GEMM {:.0f} GFLOP/s in f32 and {:.0f} in f64{}\n",
               rates.copy_bytes / 1e9, rates.f32_operations / 1e9, rates.f64_operations / 1e9,
               rates.upload_bytes ? fmt::format(", upload {:.1f} GB/s", *rates.upload_bytes / 1e9) : "");
    fmt::print("     start-up: {} ms to open, and {} ms more in the first call\n",
               milliseconds(processor.opening_seconds), milliseconds(processor.first_call_seconds));
}

void print_stages(const Result& result, const Machine& machine) {
    for (const auto& [side, measurement] : result.sides) {
        for (const StageTime& stage : measurement.stages) {
            fmt::print("{:<16}{:<17}{:<21}{:>7}{}\n", "",
                       &stage == measurement.stages.data() ? label_of(side, measurement) : "",
                       stage.name + (side != Side::cpu && stage.device == "cpu" ? " (CPU)" : ""),
                       milliseconds(stage.seconds), share_of_ceiling(stage, machine));
        }
    }
}

}  // namespace

void print_heading(const Machine& machine, int repeats) {
    fmt::print("lowdim {}, built by {} with {}\n", version(), kCompiler, kFlags);
    print_processor("CPU", machine.cpu);
    if (machine.gpu) print_processor("GPU", *machine.gpu);
    if (!machine.cuda_problem.empty()) fmt::print("GPU: none, since {}\n", machine.cuda_problem);
    fmt::print(
        "\nTimes are in ms: the median of {} ± half their range, after a first call. MB is the peak beyond the "
        "input.\n\n",
        repeats);
    Line{"workload", "data",         {"CPU", "first", "MB", "/bare"}, {"GPU", "from host", "first", "MB"}, "CPU/GPU",
         "error",    "longest stage"}
        .print(machine);
    std::fflush(stdout);
}

void print_row(const Result& result, const Machine& machine, bool with_stages) {
    const std::string name(result.entry->name);
    const std::string data = data_of(result);
    if (result.sides.empty()) return fmt::print("{:<16}{:<38}  FAILED: {}\n", name, data, result.failure);

    const Measurement* cpu = result.find(Side::cpu);
    const Measurement* resident = result.find(Side::gpu);
    const Measurement* from_host = result.find(Side::gpu_from_host);
    const Measurement* gpu = resident != nullptr ? resident : from_host;
    double error = 0;
    for (const auto& [side, measurement] : result.sides) {
        if (!is_extra(side)) error = std::max(error, measurement.error.value_or(0));
    }
    Line{name,
         data,
         {with_spread(cpu), first_call(cpu), megabytes(cpu), ratio(cpu, result.find(Side::bare))},
         {with_spread(resident), with_spread(from_host), first_call(gpu), megabytes(gpu)},
         ratio(cpu, gpu) + (resident == nullptr && from_host != nullptr ? " host" : ""),
         fmt::format("{:.0e}", error),
         verdict(result, gpu != nullptr ? *gpu : result.sides.begin()->second, machine)}
        .print(machine);
    for (const auto& [side, other] : result.sides) {
        if (!is_extra(side)) continue;
        const bool shared = side == Side::gpus_from_host;
        Line{"",
             shared ? "  on every GPU" : fmt::format("  with the alternative '{}'", other.alternative),
             {},
             {shared ? "" : with_spread(&other), shared ? with_spread(&other) : "", first_call(&other),
              megabytes(&other)},
             ratio(cpu, &other) + (shared ? " host" : ""),
             fmt::format("{:.0e}", other.error.value_or(0)),
             ""}
            .print(machine);
    }
    if (with_stages) print_stages(result, machine);
    std::fflush(stdout);
}

std::string to_markdown(std::span<const Result> results) {
    std::string text = "| Workload | Data | GPU: ms (error) | lowdim's other ways |\n|---|---|---|---|\n";
    for (const Result& result : results) {
        std::string main = result.right() ? "" : result.failure.empty() ? "WRONG " : "FAILED " + result.failure;
        std::string others;
        for (const auto& [side, measurement] : result.sides) {
            if (side == Side::bare) continue;
            const std::string figures =
                fmt::format("{} ({:.0e})", milliseconds(measurement.median()), measurement.error.value_or(0));
            if (side == Side::gpu) {
                main += figures;
            } else {
                others += fmt::format("{}{} {}", others.empty() ? "" : ", ", label_of(side, measurement), figures);
            }
        }
        text += fmt::format("| {} | {} | {} | {} |\n", result.entry->name, data_of(result), main, others);
    }
    return text;
}

}  // namespace bench
