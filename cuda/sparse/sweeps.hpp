// The routes that the GPU's sweeps take for sparse samples.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::sparse {

/// `Storage::mirror`. It keeps each block's transpose too.
std::shared_ptr<const void> mirror(Context& context, const Samples& samples);

/// `for_each_stored_block`, with only the entries uploaded.
void for_each_expanded_block(Context& context, const Samples& samples, Index length,
                             const std::function<void(const Samples& block, Index first_row)>& visit);

std::vector<PartMoments> column_moments(Context& context, const Samples& samples, const MomentsRequest& request);

void times_scatter(Context& context, const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out);
void combine(Context& context, const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out);

}  // namespace lowdim::cuda::sparse
