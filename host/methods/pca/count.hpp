// How many components a fit keeps.
#pragma once

#include "lowdim/pca.hpp"
#include "methods/pca/columns.hpp"

namespace lowdim::methods::pca {

/// Whether the count is the numerical rank, for data that is rank-deficient.
bool counts_by_rank(const Keep& keep);

/// Whether the result depends on which variances are 0.
inline bool needs_rank(const PcaOptions& options) { return options.whiten || counts_by_rank(options.keep); }

/// Throws `InvalidArgument` if data of this shape has fewer components than `keep` asks for.
void check_count(const Keep& keep, Index rows, Index columns);

/// Minka's estimate, which is at least 1.
Index most_likely_count(Backend& backend, const Axes& axes, const Columns& columns);

/// The components to keep for a count, a share or the default. It is at least 1, and may be more than there are axes.
Index count_for(const Keep& keep, const Axes& axes, const Columns& columns);

}  // namespace lowdim::methods::pca
