#include "cpu/network/row_tiles.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

constexpr Index kVectorBytes = 32;
constexpr Index kVectorsPerColumn = 4;  // with two sums each, enough independent chains to fill the FMA units
constexpr Index kTilesPerRun = 128;     // summed in the data's precision before they are added in float64

template <Real T>
struct Tile {
    using Vector [[gnu::vector_size(kVectorBytes), gnu::may_alias]] = T;
    static constexpr Index kLanes = kVectorBytes / sizeof(T);
    static constexpr Index kRows = kLanes * kVectorsPerColumn;
};

/// Adds the terms of rows [begin, end) of one tile to `lanes`, where each column has a vector for s and one for t.
template <Real T>
LOWDIM_PORTABLE void add_tile(const T* tile, Index columns, Index begin, Index end, const T* u, const T* b, T* lanes) {
    using Vector = typename Tile<T>::Vector;
    constexpr Index kLanes = Tile<T>::kLanes;
    const auto* x = reinterpret_cast<const Vector*>(tile);

    Vector h[kVectorsPerColumn]{};  // NOLINT(modernize-avoid-c-arrays): a template argument drops the attributes
    Vector g[kVectorsPerColumn]{};  // NOLINT(modernize-avoid-c-arrays)
    for (Index j = 0; j < columns; ++j) {
        for (Index k = 0; k < kVectorsPerColumn; ++k) {
            h[k] += u[j] * x[j * kVectorsPerColumn + k];
            g[k] += b[j] * x[j * kVectorsPerColumn + k];
        }
    }
    if (begin > 0 || end < Tile<T>::kRows) {
        for (Index k = 0; k < kVectorsPerColumn; ++k) {
            Vector inside{};
            for (Index lane = 0; lane < kLanes; ++lane) {
                inside[lane] = begin <= k * kLanes + lane && k * kLanes + lane < end ? 1 : 0;
            }
            h[k] *= inside;
            g[k] *= inside;
        }
    }
    auto* sums = reinterpret_cast<Vector*>(lanes);
    for (Index j = 0; j < columns; ++j) {
        // This half works from the cache, so it is the time to fetch the next tile.
        for (Index k = 0; k < kVectorsPerColumn; k += 2) __builtin_prefetch(x + (columns + j) * kVectorsPerColumn + k);
        Vector s = sums[2 * j];
        Vector t = sums[2 * j + 1];
        for (Index k = 0; k < kVectorsPerColumn; ++k) {
            s += h[k] * x[j * kVectorsPerColumn + k];
            t += g[k] * x[j * kVectorsPerColumn + k];
        }
        sums[2 * j] = s;
        sums[2 * j + 1] = t;
    }
}

/// Sets `sums` to s and t, interleaved, over rows [begin, end).
template <Real T>
LOWDIM_VECTORIZED void sum_rows(MatrixView<const T> tiles, Index begin, Index end, MatrixView<const T> weights,
                                T* lanes, double* sums) {
    constexpr Index kRows = Tile<T>::kRows;
    constexpr Index kLanes = Tile<T>::kLanes;
    const Index columns = weights.columns;
    const Index last_tile = divide_up(end, kRows);
    std::fill_n(sums, 2 * columns, 0.0);
    for (Index run = begin / kRows; run < last_tile; run += kTilesPerRun) {
        std::fill_n(lanes, 2 * columns * kLanes, T{0});
        for (Index tile = run; tile < std::min(run + kTilesPerRun, last_tile); ++tile) {
            add_tile(&tiles(tile, 0), columns, begin - tile * kRows, end - tile * kRows, &weights(0, 0), &weights(1, 0),
                     lanes);
        }
        for (Index i = 0; i < 2 * columns; ++i) {
            T total = 0;
            for (Index lane = 0; lane < kLanes; ++lane) total += lanes[i * kLanes + lane];
            sums[i] += total;
        }
    }
}

}  // namespace

template <Real T>
RowTiles<T>::RowTiles(const backend::Scaling& scaling, int threads)
    : scaling_(scaling),
      threads_(threads),
      columns_(std::ssize(scaling)),
      weights_(2, columns_),
      lanes_(threads, 2 * columns_ * Tile<T>::kLanes),
      sums_(threads, round_up(2 * columns_, 8)) {}  // whole cache lines

template <Real T>
void RowTiles<T>::assign(const Samples& block, std::span<const Index> rows) {
    constexpr Index kRows = Tile<T>::kRows;
    rows_ = std::ssize(rows);
    const Index count = divide_up(rows_, kRows);
    if (count > tiles_.rows()) tiles_ = Matrix<T>(count, kRows * columns_);

    const int workers = workers_for(rows_ * columns_, threads_);
    Matrix<T> scratch(workers * kRows, columns_);
    share_out(count, workers, [&](int worker, Index begin, Index end) {
        const MatrixView<T> scaled = scratch.view().slice_rows(worker * kRows, kRows);
        for (Index tile = begin; tile < end; ++tile) {
            const Index length = std::min(kRows, rows_ - tile * kRows);
            scale_rows(scaling_, block, rows.subspan(tile * kRows, length), scaled.slice_rows(0, length));
            for (Index j = 0; j < columns_; ++j) {
                for (Index i = 0; i < kRows; ++i) tiles_(tile, j * kRows + i) = i < length ? scaled(i, j) : 0;
            }
        }
    });
}

template <Real T>
void RowTiles<T>::add_products(Index begin, Index end, const backend::SgdVectors& node) {
    for (Index j = 0; j < columns_; ++j) {
        weights_(0, j) = static_cast<T>(node.u[j]);
        weights_(1, j) = static_cast<T>(node.b[j]);
    }
    const Index rows = end - begin;
    const int workers =
        workers_for(rows * columns_, static_cast<int>(std::min<Index>(threads_, 1 + rows / Tile<T>::kRows)));
    share_out(rows, workers, [&](int worker, Index from, Index to) {
        sum_rows<T>(tiles_, begin + from, begin + to, weights_, &lanes_(worker, 0), &sums_(worker, 0));
    });
    for (int worker = 0; worker < workers; ++worker) {
        for (Index j = 0; j < columns_; ++j) {
            node.s[j] += sums_(worker, 2 * j);
            node.t[j] += sums_(worker, 2 * j + 1);
        }
    }
}

template class RowTiles<float>;
template class RowTiles<double>;

}  // namespace lowdim::cpu
