// The two halves of the group. The points are in device memory, and the queries anywhere.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda {

template <Real T>
std::vector<backend::Neighbor> search_tiles(Context& context, const backend::NeighborTask& task,
                                            MatrixView<const T> points, MatrixView<const T> queries);

template <Real T>
Matrix<double> barycenters(Context& context, const backend::NeighborTask& task, MatrixView<const T> points,
                           MatrixView<const T> queries, std::span<const backend::Neighbor> neighbors, double reg);

}  // namespace lowdim::cuda
