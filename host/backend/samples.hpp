// Checks of samples that need a device, and ways to the rows themselves for what a sweep does not serve.
#pragma once

#include "backend/backend.hpp"
#include "core/checks.hpp"

namespace lowdim {

/// Throws `InvalidArgument` unless the back end can reach the samples' memory.
void check_reachable(Backend& backend, const Samples& samples);

/// Applies `check_reachable` and `check_shape`.
void check_samples(Backend& backend, const Samples& samples);

/// Throws `InvalidArgument` unless the back end can write a result of this shape to `out`, with no loss of precision.
void check_output(Backend& backend, const AnyView& out, Index rows, Index columns, Dtype dtype);

/// Sweeps the samples, and throws `RowError` if a value is not finite.
void check_finite(Backend& backend, const Samples& samples);

/// Throws `OutOfMemory` unless the samples are in memory, or may be loaded there.
void check_may_be_held(const Samples& samples);

/// The same samples, or if they are in a GPU's memory a copy, which is sparse if they are.
Samples on_host(Backend& backend, const Samples& samples);

/// The samples in host memory, in their own precision.
AnyMatrix copy_to_host(Backend& backend, const Samples& samples);

/// The same rows in this precision, and so many `more`, which start as anything. `edit(row, values)` changes each as it
/// is read, on the host and on any thread.
using DenseEdit = std::function<void(Index row, std::span<double> values)>;
Samples edited(Backend& backend, const Samples& samples, Dtype dtype, DenseEdit edit, Index more = 0);

/// A seeded choice of `count` rows, scaled, on the host and in their order. Host rows are not sent to a GPU for this.
Matrix<double> draw_rows(Backend& backend, const Samples& samples, Index count, std::uint64_t seed,
                         const backend::Scaling& scaling);

}  // namespace lowdim
