#include "measure.hpp"

#include <fmt/format.h>

#include "checks/reference.hpp"
#include "clock.hpp"
#include "peak_memory.hpp"

namespace bench {
namespace {

struct Timing {
    double seconds;
    std::vector<StageTime> stages;
};

struct Contender {
    Side side;
    Device device;
    std::function<Check()> run;
    Measurement measurement{};
    std::vector<Timing> timings{};
};

void warm_up(Contender& contender) {
    const PeakMemory peak(contender.device);
    Check result;
    contender.measurement.first_seconds = seconds_of([&] { result = contender.run(); });
    if (contender.side != Side::bare) contender.measurement.peak_bytes = peak.bytes();
}

/// Every GPU as one device, if there are several. One that is busy costs only this side.
std::optional<Device> every_gpu(const Machine& machine) {
    try {
        if (machine.may_take_every_gpu) return Device::gpus({}, machine.gpu_options);
    } catch (const DeviceError& error) {
        fmt::print(stderr, "warning: the GPUs are not timed together: {}\n", error.what());
    }
    return std::nullopt;
}

/// Each is warmed up.
std::vector<Contender> contenders_for(const Entry& entry, const Workload& workload, const HostView& input,
                                      const Machine& machine) {
    std::vector<Contender> contenders;
    const auto enter = [&](Side side, const Device& device, const std::shared_ptr<const AnyMatrix>& resident = {}) {
        contenders.push_back(
            {side, device, [=, &workload] { return workload.run(device, resident ? view_of(*resident) : input); }});
    };
    if (machine.times_cpu) enter(Side::cpu, machine.cpu.device);
    if (machine.times_cpu && workload.bare) {
        contenders.push_back({Side::bare, machine.cpu.device, [&workload] {
                                  workload.bare();
                                  return Check();
                              }});
    }
    for (Contender& contender : contenders) warm_up(contender);
    if (!machine.gpu) return contenders;

    const Device& gpu = machine.gpu->device;
    const std::size_t on_cpu = contenders.size();
    const auto enter_gpu = [&](Side side, const Device& device, const std::shared_ptr<const AnyMatrix>& resident) {
        enter(side, device, resident);
        warm_up(contenders.back());
    };
    try {
        if (!workload.only_from_host) {
            const auto resident = share(std::visit([&](const auto& x) -> AnyMatrix { return gpu.upload(x); }, input));
            enter_gpu(Side::gpu, gpu, resident);
            for (const std::string_view alternative : entry.alternatives) {
                if (alternative.empty()) break;
                CudaOptions options = machine.gpu_options;
                options.alternative = alternative;
                enter_gpu(Side::gpu_alternative, Device::cuda(machine.gpu_index, options), resident);
                contenders.back().measurement.alternative = alternative;
            }
        }
        enter_gpu(Side::gpu_from_host, gpu, {});
    } catch (const OutOfMemory&) {  // there is no room for resident data, but it can still stream
        contenders.erase(contenders.begin() + static_cast<Index>(on_cpu), contenders.end());
        enter_gpu(Side::gpu_from_host, gpu, {});
    }
    if (const std::optional<Device> gpus = entry.make == scaled_pca ? every_gpu(machine) : std::nullopt)
        enter_gpu(Side::gpus_from_host, *gpus, {});
    return contenders;
}

/// The result is freed after the clock has stopped. Many short calls get no profile, whose own cost would show.
Check time_once(Contender& contender, Index calls) {
    std::optional<Profile> profile;
    if (calls == 1) profile.emplace();
    Check result;
    const double seconds = seconds_of([&] { result = contender.run(); });
    contender.timings.push_back(
        {seconds / static_cast<double>(calls), profile ? profile->stages() : std::vector<StageTime>()});
    return result;
}

Measurement sum_up(Contender& contender) {
    Measurement measurement = contender.measurement;
    std::ranges::sort(contender.timings, {}, &Timing::seconds);
    for (const Timing& timing : contender.timings) measurement.seconds.push_back(timing.seconds);
    if (contender.side == Side::bare) return measurement;
    auto [other, stages] = contender.timings[contender.timings.size() / 2];
    for (const StageTime& stage : stages) other -= stage.seconds;
    stages.push_back({"other", "cpu", 1, other});
    measurement.stages = std::move(stages);
    return measurement;
}

Result measure_all(const Entry& entry, const Data& data, Index count, const Machine& machine, int repeats) {
    Result result{&entry, data.name, {data.rows(), data.columns(), count}, data.dtype()};
    try {
        const Workload workload = entry.make(data, count);
        const HostView input = workload.input ? view_of(*workload.input) : data.view();
        result.tolerance = workload.tolerance;
        result.calls = workload.calls;

        std::vector<Contender> contenders = contenders_for(entry, workload, input, machine);
        for (int round = 1; round <= repeats; ++round) {
            bool gpu_idle = machine.times_cpu;
            for (Contender& contender : contenders) {
                // A GPU lowers its clocks while the CPU has its turn.
                if (contender.device.info().id != "cpu" && std::exchange(gpu_idle, false)) contender.run();
                const Check check = time_once(contender, workload.calls);
                if (round == repeats && check) contender.measurement.error = worse(0, check());
            }
        }
        for (Contender& contender : contenders) result.sides.emplace(contender.side, sum_up(contender));
    } catch (const std::exception& error) {
        result.failure = error.what();
    }
    return result;
}

}  // namespace

std::string_view name_of(Side side) {
    return std::array{
        "cpu", "gpu", "gpu_from_host", "gpu_alternative", "bare", "gpus_from_host"}[static_cast<int>(side)];
}

double Result::error() const {
    double largest = 0;
    for (const auto& [side, measurement] : sides) largest = std::max(largest, measurement.error.value_or(0));
    return largest;
}

Result measure(const Entry& entry, const Data& data, Index count, const Machine& machine, int repeats) {
    Result result = measure_all(entry, data, count, machine, repeats);
    if (result.failure.empty() || !machine.gpu || !machine.times_cpu) return result;
    Machine without_gpu = machine;
    without_gpu.gpu.reset();
    Result on_cpu = measure_all(entry, data, count, without_gpu, repeats);
    if (on_cpu.failure.empty()) on_cpu.failure = "on the GPU: " + result.failure;
    return on_cpu;
}

}  // namespace bench
