// GEMM for a small left factor that has just been made in the cache, and a right one that serves many. BLAS would copy
// both for every such product.
#pragma once

#include <span>

#include "lowdim/samples.hpp"

namespace lowdim::cpu {

/// A right factor, stored as panels of as many columns as the kernel takes at once.
template <Real T>
class Panels {
public:
    Panels() = default;
    Panels(Index rows, Index columns);  ///< of zeros

    Index rows() const { return rows_; }
    Index columns() const { return columns_; }
    Index panel_width() const { return width_; }

    T& operator()(Index row, Index column) { return values_(column / width_, row * width_ + column % width_); }
    const T* panel(Index index) const { return &values_(index, 0); }

    /// Sets the rows from `first` on.
    void set_rows(Index first, MatrixView<const T> rows);

    template <Real From>
    void set_column(Index column, std::span<const From> values, double factor = 1) {
        T* to = &(*this)(0, column);
        for (Index row = 0; row < rows_; ++row) to[row * width_] = static_cast<T>(factor * values[row]);
    }

private:
    Index rows_ = 0;
    Index columns_ = 0;
    Index width_ = 1;
    Matrix<T> values_;  ///< a panel in each row
};

/// The kernel takes so many rows of the left factor at once.
inline constexpr Index kStripRows = 6;

template <Real T>
struct ThinProduct {
    const T* left;
    Strides strides;  ///< of `left`, which has the rows of `out`, and `depth` columns
    Index depth;

    /// Its block that starts at this row and column, where a panel starts, is the right factor.
    const Panels<T>& right;
    Index first_row;
    Index first_column;

    /// What the caller will read next. It is fetched from memory, a little at a time, while the product runs.
    MatrixView<const std::byte> upcoming{};

    /// out = left · right, or out += that if it is to `add`.
    void into(MatrixView<T> out, bool add) const;
};

}  // namespace lowdim::cpu
