// What only sparse samples need. The other groups take them too: where a sweep has no route of its own for them, it
// expands a block at a time.
#pragma once

#include "backend/maps.hpp"
#include "backend/products.hpp"
#include "core/sparse/block.hpp"

namespace lowdim::backend {

/// The vectors that a sparse product takes at once. Fewer cost as much.
inline constexpr Index kSparseLanes = 16;

/// Each scaling here has been through `ExplicitColumns`.
class SparseProducts {
public:
    virtual ~SparseProducts() = default;

    /// out = vectors · ZZᵀ
    virtual void times_gram(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) = 0;

    /// The forward map of `Maps::prepare`, for sparse rows. The weights need not outlive it.
    virtual std::unique_ptr<RowMap> prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights,
                                                       Dtype dtype) = 0;

    /// scores = row · weights − offsets, for float64 weights that are sparse too, with a row for each column of the
    /// data.
    virtual std::unique_ptr<RowMap> prepare_sparse_pair(const SparseBlock& weights,
                                                        const std::vector<double>& offsets) = 0;

    /// The same samples, or a copy if they are in a GPU's memory.
    virtual Samples sparse_on_host(const Samples& samples) { return samples; }
};

}  // namespace lowdim::backend
