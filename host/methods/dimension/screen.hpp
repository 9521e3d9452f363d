// What every estimate of the dimension starts from.
#pragma once

#include <optional>

#include "lowdim/network.hpp"
#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

struct Screened {
    SharedRows rows;                ///< without the far ones, and those of no weight
    std::optional<SplitData> data;  ///< of those rows, on rank 0
};

enum class Dependence { wanted, not_wanted };

/// Leaves out far rows and rare columns, splits what is left, and finds out how the columns depend on each other.
/// It uses the options' split and seed.
Screened screen(const SharedRows& all, const NetworkOptions& options, Dependence dependence = Dependence::wanted);

/// A network that `min_gain` stops has no use for it.
inline Dependence dependence_for(const NetworkOptions& options) {
    return options.min_gain ? Dependence::not_wanted : Dependence::wanted;
}

}  // namespace lowdim::methods
