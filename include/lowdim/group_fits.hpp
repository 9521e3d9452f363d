// Fits of rows that are shared out among a group's ranks, in the order of the ranks. A share may be empty. Only moments
// are sent, and the result is that of one process with all the rows, to rounding and with the same split.
#pragma once

#include "lowdim/analyze.hpp"
#include "lowdim/group.hpp"
#include "lowdim/pca.hpp"
#include "lowdim/zscale.hpp"

namespace lowdim {

/// Every rank gives the same options, and gets the same model or the same error. Moments cannot serve the `svd` and
/// `randomized` solvers, or `sgd`.
LOWDIM_API ZScale fit_zscale(Group& group, const Device& device, const Samples& share,
                             const ZScaleOptions& options = {});
LOWDIM_API Pca fit_pca(Group& group, const Device& device, const Samples& share, const PcaOptions& options = {});
LOWDIM_API Network fit_network(Group& group, const Device& device, const Samples& share,
                               const NetworkOptions& options = {});

/// Rank 0 alone gets the analysis. It has no `manifold` dimension, which needs the rows.
LOWDIM_API std::optional<Analysis> analyze(Group& group, const Device& device, const Samples& share,
                                           const AnalyzeOptions& options = {});

/// Throws `InvalidArgument` for options that moments cannot serve. Every such fit starts with this.
LOWDIM_API void check_for_group(const PcaOptions& options);
LOWDIM_API void check_for_group(const NetworkOptions& options);

}  // namespace lowdim
