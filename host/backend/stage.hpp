#pragma once

#include <chrono>

#include "backend/backend.hpp"
#include "lowdim/profile.hpp"

namespace lowdim {

/// Marks its scope for a `Profile`, and for a GPU's own profilers.
class Stage {
public:
    Stage(Backend& backend, const char* name, const Work& known = {});
    ~Stage();
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    /// The stage's work, which may be filled in as it runs.
    Work work;

private:
    using Clock = std::chrono::steady_clock;

    Backend& backend_;
    std::vector<StageTime>* stages_;
    std::size_t place_ = 0;
    Stage* outer_;
    Clock::time_point start_;
    double inner_seconds_ = 0;
};

/// The work of one read of the samples, with so many operations on each value, in the wider of their precision and
/// `precision`.
Work sweep_of(const Backend& backend, const Samples& samples, double operations_per_value = 0,
              Dtype precision = Dtype::f32);

/// The work of a dense symmetric eigenproblem: its reduction to a tridiagonal matrix.
Work eigenproblem_of(Index size);

}  // namespace lowdim
