#pragma once

#include <span>

#include "cpu/maps/scale_rows.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// A block of rows, centred straight into the panels of `PanelSyrk`, and its cross-products.
template <Real P>
class PackedBlock {
public:
    PackedBlock(Index most_rows, Index columns);

    /// The columns in a panel, which follows the processor's vectors.
    Index panel_width() const { return width_; }

    P& operator()(Index row, Index column) { return panels_(column / width_, row * width_ + column % width_); }

    /// Stores these rows' columns from `begin`, where a panel starts, to `end`. The gain is taken to be 1.
    template <Real T>
    void centre(const ScalingArrays& centring, std::span<const T* const> rows, Index begin, Index end);

    /// The lower triangle of total += xᵀx, over the first `rows` rows x.
    void add_cross_products(Index rows, MatrixView<double> total, int threads) const;

private:
    Index width_ = 0;
    Matrix<P> panels_;  ///< one per row
};

}  // namespace lowdim::cpu
