// Ways of getting at the samples' rows themselves, for the methods that a sweep does not serve.
#pragma once

#include "backend/backend.hpp"

namespace lowdim::methods {

/// Whether the samples are in memory, or may be loaded there.
bool may_be_held(const Samples& samples);

/// Throws `OutOfMemory` unless they are.
void check_may_be_held(const Samples& samples);

/// The samples in host memory, in their own precision.
AnyMatrix copy_to_host(backend::Backend& backend, const Samples& samples);

/// A view stays as it is, and a source is read into host memory.
backend::HeldSamples as_view(backend::Backend& backend, const backend::HeldSamples& held);

/// A seeded choice of `count` rows, scaled, on the host and in their order. Host rows are not sent to a GPU for this.
Matrix<double> draw_rows(backend::Backend& backend, const Samples& samples, Index count, std::uint64_t seed,
                         const backend::Scaling& scaling);

}  // namespace lowdim::methods
