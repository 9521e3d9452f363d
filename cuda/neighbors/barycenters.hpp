#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

/// The weights of `PointIndex::weigh`, for points in device memory.
template <Real T>
Matrix<double> barycenters(Context& context, const NeighborTask& task, MatrixView<const T> points, double gain,
                           std::span<const Neighbor> neighbors, double reg);

}  // namespace lowdim::cuda
