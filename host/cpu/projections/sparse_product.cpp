#include "cpu/projections/sparse_product.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/parallel.hpp"
#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

using backend::SparseEntry;

/// The rows in a full tile: two cache lines for each column.
template <Real T>
constexpr Index kLanes = 128 / sizeof(T);

/// The columns that are scaled and transposed at a time, in the first-level cache.
constexpr Index kStripColumns = 128;

/// to = factor · fromᵀ
template <Real T>
LOWDIM_VECTORIZED void transpose_times(MatrixView<const T> from, MatrixView<T> to, double factor) {
    for (Index i = 0; i < from.rows; ++i) {
        for (Index j = 0; j < from.columns; ++j) to(j, i) = static_cast<T>(factor * from(i, j));
    }
}

/// One column of a tile, as registers hold it.
template <Real T, Index Lanes>
struct Column {
    using Vector [[gnu::vector_size(32), gnu::may_alias]] = T;
};

template <Real T>
struct Column<T, 1> {
    using Vector = T;
};

/// Adds to each output's sums its entries that lie in the panel, which holds the columns from `begin` to `end`.
template <Index Lanes, Real T>
LOWDIM_VECTORIZED void add_panel(const T* panel, Index begin, Index end, const SparseEntry* entries,
                                 std::span<Index> cursors, const Index* ends, T* sums) {
    using Vector = typename Column<T, Lanes>::Vector;
    constexpr Index kVectors = Lanes * sizeof(T) / sizeof(Vector);
    static constexpr std::array<T, 2> kSigns{1, -1};
    for (Index output = 0; output < std::ssize(cursors); ++output) {
        Vector sum[kVectors]{};  // NOLINT(modernize-avoid-c-arrays): a template argument drops the attributes
        const Index last = ends[output];
        Index next = cursors[output];
        if (output + 4 < std::ssize(cursors)) {
            for (Index line = 0; line < 3; ++line) {
                __builtin_prefetch(entries + std::min(cursors[output + 4] + 16 * line, ends[output + 4]));
            }
        }
        for (; next < last && entries[next] < 2 * end; ++next) {
            const auto* column = reinterpret_cast<const Vector*>(panel + (entries[next] / 2 - begin) * Lanes);
            const T sign = kSigns[entries[next] % 2];
            for (Index v = 0; v < kVectors; ++v) sum[v] += sign * column[v];
        }
        cursors[output] = next;
        for (Index v = 0; v < kVectors; ++v) reinterpret_cast<Vector*>(sums)[output * kVectors + v] += sum[v];
    }
}

/// Wide enough that an output's terms in a panel repay the visit.
Index panel_columns_for(const backend::RandomMatrix& matrix) {
    constexpr double kTerms = 40;
    const double wanted = std::clamp(kTerms / matrix.density.value_or(1), 256.0, 32768.0);
    return divide_up(matrix.columns, divide_up(matrix.columns, static_cast<Index>(wanted)));
}

}  // namespace

template <Real T>
SparseProduct<T>::SparseProduct(const backend::RandomMatrix& matrix, const backend::Signs& signs,
                                const ScalingArrays& scaling, Index rows, int threads)
    : matrix_(matrix),
      signs_(signs),
      scaling_(scaling),
      lanes_(rows > 2 ? kLanes<T> : 1),
      panel_columns_(panel_columns_for(matrix)),
      workers_(workers_for(rows * (matrix.columns + matrix.rows + std::ssize(signs.columns) / 8), threads)) {}

template <Real T>
auto SparseProduct<T>::own_scratch() const -> Scratch {
    thread_local Matrix<T> values;
    thread_local std::vector<Index> cursors;
    const Index lines = panel_columns_ + matrix_.rows + kStripColumns;
    if (values.rows() < lines * lanes_) values = Matrix<T>(lines * lanes_, 1);
    if (std::ssize(cursors) < matrix_.rows) cursors.resize(matrix_.rows);
    const MatrixView<T> all{values.data(), lines, lanes_};
    return {all.slice_rows(0, panel_columns_), all.slice_rows(panel_columns_, matrix_.rows),
            &all(lines - kStripColumns, 0), cursors.data()};
}

template <Real T>
Index SparseProduct<T>::block_rows() const {
    const Index steps = matrix_.columns + matrix_.rows + std::ssize(signs_.columns);
    return workers_ * lanes_ * divide_up(Index{1} << 25, steps);
}

// With fewer tiles than threads, the threads share each tile's outputs.
template <Real T>
bool SparseProduct<T>::apply(const Samples& in, MatrixView<T> out) const {
    const Index tiles = divide_up(in.rows(), lanes_);
    const Index parts = std::clamp<Index>(workers_ / tiles, 1, out.columns);
    std::atomic<bool> finite = true;
    share_out(tiles * parts, workers_, [&](int, Index begin, Index end) {
        for (Index item = begin; item < end; ++item) {
            const Index row = item / parts * lanes_;
            const Index first = out.columns * (item % parts) / parts;
            const Index last = out.columns * (item % parts + 1) / parts;
            const Samples from = in.slice_rows(row, std::min(lanes_, in.rows() - row));
            const MatrixView<T> to = out.slice_rows(row, from.rows()).slice_columns(first, last - first);
            const bool sound =
                lanes_ == 1 ? apply_to_tile<1>(from, first, to) : apply_to_tile<kLanes<T>>(from, first, to);
            if (!sound) finite = false;
        }
    });
    return finite;
}

template <Real T>
template <Index Lanes>
bool SparseProduct<T>::apply_to_tile(const Samples& in, Index first_output, MatrixView<T> out) const {
    const Scratch scratch = own_scratch();
    const std::span cursors(scratch.cursors, out.columns);
    std::copy_n(&signs_.row_starts[first_output], out.columns, cursors.begin());
    std::fill_n(scratch.sums.data, out.columns * Lanes, T{0});
    if (in.rows() < Lanes) std::fill_n(scratch.panel.data, panel_columns_ * Lanes, T{0});

    bool finite = true;  // the input is checked too, since a column may reach no output
    for (Index begin = 0; begin < in.columns(); begin += panel_columns_) {
        const Index end = std::min(begin + panel_columns_, in.columns());
        for (Index first = begin; first < end; first += kStripColumns) {
            const Samples stored = in.slice_columns(first, std::min(kStripColumns, end - first));
            const MatrixView<T> scaled{scratch.scaled, stored.rows(), stored.columns()};
            const bool in_place = scaling_.empty() && stored.is<T>();
            if (!in_place) scale_factor(scaling_, stored, scaled, first);
            const MatrixView<const T> strip = in_place ? stored.view<T>() : scaled;
            finite &= all_finite(strip);
            transpose_times(strip, scratch.panel.slice_rows(first - begin, strip.columns), 1);
        }
        add_panel<Lanes>(scratch.panel.data, begin, end, signs_.columns.data(), cursors,
                         &signs_.row_starts[first_output + 1], scratch.sums.data);
    }
    for (Index first = 0; first < out.columns; first += kStripColumns) {
        const MatrixView<T> strip = out.slice_columns(first, std::min(kStripColumns, out.columns - first));
        transpose_times<T>(scratch.sums.slice_rows(first, strip.columns).slice_columns(0, in.rows()), strip,
                           matrix_.factor);
        finite &= all_finite<T>(strip);
    }
    return finite;
}

template class SparseProduct<float>;
template class SparseProduct<double>;

}  // namespace lowdim::cpu
