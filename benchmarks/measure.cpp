#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {
namespace {

struct Contender {
    std::function<void()> work;
    double* median;
    std::vector<double> seconds{};
};

double time_once(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

Result measure(const WorkloadKind& kind, Inputs& inputs, const Devices& devices, int repeats) {
    const Workload workload = kind.make(inputs);
    Result result{kind.name, workload.data, workload.tolerance};

    std::vector<Contender> contenders;
    const auto enter = [&](const Device& device, Measurement& measurement) {
        const Run run = workload.prepare(device);
        measurement.error = run()();
        contenders.push_back({run, &measurement.seconds});
    };
    if (devices.cpu) enter(*devices.cpu, result.cpu.emplace());
    if (devices.gpu) enter(*devices.gpu, result.gpu.emplace());
    if (devices.cpu && workload.bare) {
        workload.bare();
        contenders.push_back({workload.bare, &result.bare_seconds.emplace()});
    }

    for (int round = 0; round < repeats; ++round) {
        for (Contender& contender : contenders) contender.seconds.push_back(time_once(contender.work));
    }
    for (Contender& contender : contenders) {
        std::ranges::sort(contender.seconds);
        *contender.median = (contender.seconds[(repeats - 1) / 2] + contender.seconds[repeats / 2]) / 2;
    }
    return result;
}

}  // namespace bench
