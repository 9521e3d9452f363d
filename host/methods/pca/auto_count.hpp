#pragma once

#include "lowdim/pca.hpp"
#include "methods/shared_rows.hpp"

namespace lowdim::methods::pca {

/// Turns a fit with `Auto` into one with a count: that of these rows, with these options.
struct AutoCount {
    AutoCount(const SharedRows& all, PcaOptions given);

    /// That fit, with what was set aside. On rank 0.
    Pca annotated(const Pca& pca) const;

    SharedRows rows;  ///< without the far ones, and with rare columns at their means
    PcaOptions options;
    Screening screening;
};

}  // namespace lowdim::methods::pca
