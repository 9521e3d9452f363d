#pragma once

#include "backend/projections.hpp"
#include "cpu/maps/scale_rows.hpp"

namespace lowdim::cpu {

/// Multiplies rows by the transpose of a matrix of signs.
///
/// A thread transposes a tile of rows, so that a column of it is a few vectors and each non-zero is as many vector
/// adds. The tile goes a panel of columns at a time, which stays in the cache while every output takes its terms.
template <Real T>
class SparseProduct {
public:
    /// The arguments must outlive it. `scaling` may be empty.
    SparseProduct(const backend::RandomMatrix& matrix, const backend::Signs& signs, const ScalingArrays& scaling,
                  Index rows, int threads);

    /// The number of rows that keeps every thread busy for a while.
    Index block_rows() const;

    /// Returns whether the input and the results are all finite.
    bool apply(const Samples& in, MatrixView<T> out) const;

private:
    /// One thread's buffers, which it keeps from call to call, so that a few rows allocate nothing.
    struct Scratch {
        MatrixView<T> panel;  ///< a row for each column of the input
        MatrixView<T> sums;   ///< a row for each output
        T* scaled;
        Index* cursors;  ///< each output's next entry
    };
    Scratch own_scratch() const;

    template <Index Lanes>
    bool apply_to_tile(const Samples& in, Index first_output, MatrixView<T> out) const;

    const backend::RandomMatrix& matrix_;
    const backend::Signs& signs_;
    const ScalingArrays& scaling_;
    Index lanes_;
    Index panel_columns_;
    int workers_;
};

}  // namespace lowdim::cpu
