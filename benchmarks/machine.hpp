// The devices under test, what starting them costs, and how fast they could be.
#pragma once

#include <optional>
#include <string>

#include "view.hpp"

namespace bench {

struct Processor {
    Device device;
    double opening_seconds = 0;     ///< to load its libraries and open it
    double first_call_seconds = 0;  ///< that the first of two tiny fits took beyond the second
    Ceilings ceilings{};
};

struct Machine {
    Processor cpu;  ///< some stages run there whatever the device
    bool times_cpu = true;
    std::optional<Processor> gpu{};
    CudaOptions gpu_options{};
    int gpu_index = 0;
    bool may_take_every_gpu = false;  ///< there are several, and none was named
    std::string cuda_problem{};       ///< why there is no `gpu`, where one was looked for

    /// `device` is all, cpu, cuda or cuda:N. `ceiling_side` is as for `measure_ceilings`.
    static Machine open(const std::string& device, int threads, std::optional<Index> ceiling_side);
};

/// The ceiling that would take longest over a stage's work.
struct Bound {
    std::string_view ceiling;  ///< "GEMM", "copy" or "upload"
    double share = 0;          ///< that time over the stage's own
};

std::optional<Bound> bound_of(const StageTime& stage, const Machine& machine);

}  // namespace bench
