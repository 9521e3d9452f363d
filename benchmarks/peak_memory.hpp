#pragma once

#include <optional>

#include "view.hpp"

namespace bench {

/// How far a device's memory in use rises after this is made. For the CPU that is the process's resident memory, and
/// for a GPU what lowdim allocates there.
class PeakMemory {
public:
    explicit PeakMemory(Device device);

    /// Nothing, where the system does not tell.
    std::optional<double> bytes() const;

private:
    Device device_;
    std::optional<double> resident_before_;
};

}  // namespace bench
