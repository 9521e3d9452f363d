#pragma once

#include "methods/pca/state.hpp"

namespace lowdim::methods::pca {

/// Calls `fit` on the rows, and returns its model. Hashed features can leave nearly all of millions of columns empty,
/// and each would cost the solver as much as any other. So it then gets the rows without those.
///
/// It first throws `OutOfMemory` if `count` components of sparse rows would not fit.
std::shared_ptr<ComponentsState> on_used_columns(
    const Group& group, Backend& backend, const Samples& share, Index count,
    const std::function<std::shared_ptr<ComponentsState>(const Samples&)>& fit);

}  // namespace lowdim::methods::pca
