// What profiles and ceilings ask of a device. It is one of the groups of backend.hpp.
#pragma once

#include <functional>
#include <optional>

#include "lowdim/matrix.hpp"

namespace lowdim::backend {

class Meters {
public:
    /// Does one bare operation on memory of its own, and waits for it.
    using Exercise = std::function<void()>;

    virtual ~Meters() = default;

    /// Of square matrices that are large enough for the device to reach its rates.
    virtual Index ample_side() const = 0;

    /// It copies `kCopies` times, so that starting and waiting count for little.
    static constexpr int kCopies = 4;
    virtual Exercise copy(Index bytes) = 0;
    virtual Exercise multiply(Index side, Dtype dtype) = 0;

    /// The rest is for a GPU.
    virtual Exercise upload(Index /*bytes*/) { return {}; }
    virtual std::optional<std::size_t> take_peak_memory() { return std::nullopt; }
    virtual void open_range(const char* /*name*/) {}
    virtual void close_range() {}
};

}  // namespace lowdim::backend
