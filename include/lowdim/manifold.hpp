#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

struct ManifoldOptions {
    Index sample = 131'072;    ///< the most distinct rows to search among; it takes fewer where they are enough
    bool standardize = false;  ///< z-scale the columns first
    std::uint64_t seed = 0;
};

/// One rung of the ladder. Fewer rows lie farther apart, and so look at a coarser scale.
struct ManifoldScale {
    Index rows = 0;
    double radius = 0;  ///< of a typical neighbourhood, as a share of the rows' distance from their mean
    double dimension = 0;
};

struct ManifoldDimension {
    std::optional<double> dimension;  ///< unset where it is undefined, and then a warning says why
    Index rows = 0;                   ///< the distinct rows that were searched
    std::vector<std::string> warnings{};
    std::vector<ManifoldScale> by_scale{};  ///< from the finest to the coarsest
    bool too_few_rows = false;              ///< to fill so many dimensions, so that bends add to the estimate
};

/// The dimension of the curved surface that the rows lie on, from the distances and angles between neighbours. It is
/// read at the scale where neither noise nor curvature adds to it: see docs/dimension.md.
LOWDIM_API ManifoldDimension estimate_manifold_dimension(const Device& device, const Samples& samples,
                                                         const ManifoldOptions& options = {});

}  // namespace lowdim
