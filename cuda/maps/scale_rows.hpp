#pragma once

#include "cuda/storage/select.hpp"

namespace lowdim::cuda {

/// Queues the scaling of each of `rows` into a row of `out`.
/// `scaling` is on the device. So is `not_finite`, which unless it is null is raised if any result is not finite.
template <Real In, Real Out>
void scale_rows(Context& context, const ColumnScale* scaling, Direction direction, const PickedRows<In>& rows,
                MatrixView<Out> out, Flag* not_finite = nullptr);

}  // namespace lowdim::cuda
