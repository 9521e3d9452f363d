#pragma once

#include "lowdim/matrix.hpp"

namespace lowdim::cuda {

/// What a GPU can do, as far as a choice of route turns on it. None of this changes while a process runs.
struct Card {
    explicit Card(int number);

    /// A float32 product's operations per second, roughly.
    double f32_rate() const;

    /// How many times as long a product in this precision takes as one in float32, and as one of bytes.
    double slowdown(Dtype precision) const { return precision == Dtype::f32 ? 1 : f64_slowdown; }
    double integer_speedup(Dtype precision) const { return i8_speedup * slowdown(precision); }

    int index;
    int capability;  ///< 90 for 9.0
    int multiprocessors;
    std::size_t shared_bytes;  ///< the most that a block can ask for
    bool cooperates;           ///< whether it has cooperative launches
    bool pages;                ///< whether its managed memory may exceed what is free
    double f64_slowdown;
    double i8_speedup;
};

/// Throws `DeviceError` with the reason unless the current GPU can run this build's kernels.
void check_kernels_load(const Card& card);

}  // namespace lowdim::cuda
