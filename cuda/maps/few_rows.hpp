#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// A linear model in device memory, for one kernel that reads, scales, multiplies and checks a few rows.
template <Real T>
struct FusedMap {
    Direction direction;
    const ColumnScale* scaling;   ///< null for none
    MatrixView<const T> weights;  ///< with no rows for none
    T factor = 1;                 ///< of the weights

    /// Queues the task, if it is within device memory and so small that launches would be most of cuBLAS's time.
    /// Returns whether it was.
    bool run(Context& context, const MapTask& task, Flag* not_finite) const;
};

}  // namespace lowdim::cuda
