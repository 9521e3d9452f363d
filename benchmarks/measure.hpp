#pragma once

#include <map>

#include "catalog.hpp"
#include "machine.hpp"

namespace bench {

/// The ways in which one workload is run.
enum class Side {
    cpu,
    gpu,            ///< with the input and the result in its memory
    gpu_from_host,  ///< with both in pageable host memory
    gpu_alternative,
    bare,            ///< the CPU's BLAS and LAPACK alone
    gpus_from_host,  ///< on every GPU, where there are several
};

std::string_view name_of(Side side);

struct Measurement {
    std::string_view alternative{};      ///< the strategy, for `Side::gpu_alternative`
    double first_seconds = 0;            ///< of the warm-up
    std::vector<double> seconds{};       ///< for one call, in each run after it, shortest first
    std::optional<double> peak_bytes{};  ///< beyond the input, in that side's own memory
    std::optional<double> error{};
    std::vector<StageTime> stages{};  ///< of the middle run, with the time outside them as "other"

    double median() const { return (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2; }

    /// Half the range of the runs, as a share of their median.
    double spread() const { return (seconds.back() - seconds.front()) / 2 / median(); }
};

/// One row of the table.
struct Result {
    const Entry* entry = nullptr;
    std::string data{};
    Shape shape{};
    Dtype dtype = Dtype::f32;
    double tolerance = 0;
    Index calls = 1;                           ///< in each run
    std::multimap<Side, Measurement> sides{};  ///< only `gpu_alternative` may have several
    std::string failure{};                     ///< what was thrown; if by the GPU alone, the CPU still has its sides

    /// The first of that side, or null.
    const Measurement* find(Side side) const {
        return sides.contains(side) ? &sides.lower_bound(side)->second : nullptr;
    }
    double error() const;
    bool right() const { return failure.empty() && error() <= tolerance; }
};

/// Each side runs once to warm up. Then they take turns for `repeats` rounds, so that whatever else the machine does
/// falls on all of them alike. The last round's results are checked.
Result measure(const Entry& entry, const Data& data, Index count, const Machine& machine, int repeats);

}  // namespace bench
