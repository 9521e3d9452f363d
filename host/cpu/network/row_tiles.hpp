#pragma once

#include <span>
#include <vector>

#include "backend/formulas/sgd.hpp"
#include "cpu/maps/scale_rows.hpp"

namespace lowdim::cpu {

/// Z-scaled rows, laid out for `sgd`: in tiles of a few rows, each tile transposed. A vector register then holds one
/// column of several rows, so dot products need no sums across lanes, and 20 columns fill it as well as 2,000.
template <Real T>
class RowTiles {
public:
    RowTiles(const backend::Scaling& scaling, int threads);

    Index rows() const { return rows_; }

    /// Scales these rows of a block, and holds them in place of the last.
    void assign(const Samples& block, std::span<const Index> rows);

    /// Adds Σ (u·x) x to s and Σ (b·x) x to t, over the rows from `begin` to `end`.
    void add_products(Index begin, Index end, const backend::SgdVectors& node);

private:
    ScalingArrays scaling_;
    int threads_;
    Index columns_;
    Index rows_ = 0;
    Matrix<T> tiles_;      ///< a tile per row
    Matrix<T> weights_;    ///< u and b, rounded
    Matrix<T> lanes_;      ///< per thread, s and t with a partial sum in each lane
    Matrix<double> sums_;  ///< per thread, s and t
};

}  // namespace lowdim::cpu
