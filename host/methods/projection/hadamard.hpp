// The subsampled randomized Hadamard transform (Ailon and Chazelle, 2006; Tropp, 2011).
//
// One round of signs and H spreads any single spike evenly, but a few spikes in step with H's pattern can stay on a
// few places, which a sample then over- or underweights. A second round spreads those too.
#pragma once

#include "methods/method.hpp"

namespace lowdim::methods {

/// n, the length to which rows are padded.
Index hadamard_order(Index inputs, Index outputs);

/// Throws `OutOfMemory` if no transform could run here.
void check_hadamard_fits(Index inputs, Index outputs);

/// Saved models depend on every sign and pick, so nothing here may change.
backend::HadamardMatrix draw_hadamard(Backend& backend, std::uint64_t seed, Index inputs, Index outputs);

/// The whole matrix, on the host.
Matrix<double> hadamard_entries(Backend& backend, const backend::HadamardMatrix& matrix);

}  // namespace lowdim::methods
