#pragma once

#include <algorithm>
#include <vector>

#include "core/parallel.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/maps/scale_rows.hpp"

namespace lowdim::cpu {

/// Scales the columns from `first_column` on into `out`, with every thread.
template <Real P>
void scale_panel(const ScalingArrays& scaling, const Samples& rows, Index first_column, MatrixView<P> out,
                 int threads) {
    share_out(rows.rows(), workers_for(rows.rows() * out.columns, threads), [&](int, Index begin, Index end) {
        scale_tile(scaling, backend::Direction::forward,
                   rows.slice_rows(begin, end - begin).slice_columns(first_column, out.columns),
                   out.slice_rows(begin, end - begin), first_column);
    });
}

/// Lets threads multiply scaled rows that are never stored whole. Each scales a tile into scratch of its own, which
/// stays in its cache for serial BLAS to read.
template <Real P>
class ScaledTiles {
public:
    static constexpr Index kRows = 256;
    static constexpr Index kColumns = 640;

    /// The scaling must outlive it.
    ScaledTiles(const ScalingArrays& scaling, Index rows, int threads)
        : scaling_(scaling),
          columns_(std::ssize(scaling.gain)),
          workers_(workers_for(rows * columns_, threads)),
          scratch_(workers_, std::min(kRows, rows) * std::min(kColumns, columns_)) {}

    int workers() const { return workers_; }

    /// Calls `work(worker, first, count)` on pieces of [0, count), each on the thread of its worker.
    template <class Work>
    void share(Index count, Index longest, const Work& work) const {
        share_out(count, workers_, [&](int worker, Index begin, Index end) {
            for_each_piece(begin, end, longest, [&](Index first, Index length) { work(worker, first, length); });
        });
    }

    template <class Visit>
    void for_each_panel(const Visit& visit) const {
        for_each_piece(0, columns_, kColumns, visit);
    }

    MatrixView<P> scratch(int worker, Index rows, Index columns) { return {&scratch_(worker, 0), rows, columns}; }

    /// Some columns of up to `kRows` rows, scaled. It lasts until the worker's next tile.
    MatrixView<P> tile(int worker, const Samples& rows, Index first_column, Index columns) {
        const MatrixView<P> scaled = scratch(worker, rows.rows(), columns);
        scale_tile(scaling_, backend::Direction::forward, rows.slice_columns(first_column, columns), scaled,
                   first_column);
        return scaled;
    }

    /// out = the scaled rows · weightsᵀ, for up to `kRows` rows.
    void project(int worker, const Samples& rows, MatrixView<const P> weights, MatrixView<P> out) {
        for_each_panel([&](Index first, Index count) {
            blas::multiply<P>(tile(worker, rows, first, count), false, weights.slice_columns(first, count), true, out,
                              1, first > 0 ? 1 : 0);
        });
    }

private:
    const ScalingArrays& scaling_;
    Index columns_;
    int workers_;
    Matrix<P> scratch_;
};

}  // namespace lowdim::cpu
