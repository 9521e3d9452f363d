#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "workloads.hpp"

namespace bench {

struct Measurement {
    double seconds = 0;  ///< the median
    double error = 0;
};

/// One row of the table.
struct Result {
    std::string_view name;
    std::string data;
    double tolerance = 0;
    std::optional<Measurement> cpu{};
    std::optional<Measurement> gpu{};
    std::optional<double> bare_seconds{};

    double error() const { return std::max(cpu ? cpu->error : 0, gpu ? gpu->error : 0); }
    bool right() const { return error() <= tolerance; }
};

struct Devices {
    std::optional<Device> cpu{};
    std::optional<Device> gpu{};
    std::string cuda_problem{};  ///< why there is no `gpu`, where one was looked for
};

/// A first run warms each device up, and is the one that is checked. Then the devices and the bare calls take turns
/// for `repeats` rounds, so that whatever else the machine does falls on all of them alike.
Result measure(const WorkloadKind& kind, Inputs& inputs, const Devices& devices, int repeats);

}  // namespace bench
