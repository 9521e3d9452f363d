#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "inputs.hpp"

namespace bench {

/// Gives the error of the result that it holds.
using Check = std::function<double()>;

/// Does the timed work once.
using Run = std::function<Check()>;

struct Workload {
    std::string data;  ///< a description of the input
    double tolerance;

    /// Puts the input where the run wants it, which is not timed.
    std::function<Run(const Device&)> prepare;

    /// The bare BLAS and LAPACK calls that the CPU time is held against, if there are any.
    std::function<void()> bare{};
};

struct WorkloadKind {
    std::string_view name;
    std::string_view description;
    Workload (*make)(Inputs&);
};

/// A new method adds its rows here.
std::span<const WorkloadKind> workload_kinds();

}  // namespace bench
