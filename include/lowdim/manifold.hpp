#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

struct ManifoldOptions {
    Index sample = 1000;       ///< the most distinct rows to search among; more rows look at a finer scale
    bool standardize = false;  ///< z-scale the columns first
    std::uint64_t seed = 0;
};

struct ManifoldDimension {
    std::optional<double> dimension;  ///< unset where it is undefined, and then a warning says why
    Index rows = 0;                   ///< the distinct rows that were searched
    std::vector<std::string> warnings{};
};

/// The dimension of the curved surface that the rows lie on, from the ratio of each row's distances to its two nearest
/// neighbours (Facco, d'Errico, Rodriguez and Laio, 2017). It depends on the scale: noise that is as large as those
/// distances counts as more dimensions.
LOWDIM_API ManifoldDimension estimate_manifold_dimension(const Device& device, const Samples& samples,
                                                         const ManifoldOptions& options = {});

}  // namespace lowdim
