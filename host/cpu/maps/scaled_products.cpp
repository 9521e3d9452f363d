#include "cpu/maps/scaled_products.hpp"

#include <array>

#include "core/parallel.hpp"

namespace lowdim::cpu {
namespace {

/// A product takes about as long over so many terms as a plain loop takes over one element.
constexpr Index kTermsPerValue = 64;

/// The memory of a block of the rows, as far as they reach. Nothing, unless each row is contiguous.
MatrixView<const std::byte> memory_of(const Samples& rows, Index row, Index height, Index column, Index width) {
    if (row >= rows.rows() || column >= rows.columns() || !rows.is_row_major()) return {};
    const Index size = size_of(rows.element());
    return {static_cast<const std::byte*>(rows.data()) + (row * rows.strides().row + column) * size,
            std::min(height, rows.rows() - row), std::min(width, rows.columns() - column) * size,
            rows.strides().row * size};
}

/// A block of the rows, scaled: in place if that changes nothing, and else in `scratch`.
template <Real T>
MatrixView<const T> factor_of(const ScalingArrays& scaling, const Samples& rows, Index row, Index column,
                              MatrixView<T> scratch) {
    if (scaling.empty() && rows.is<T>())
        return rows.view<T>().slice_rows(row, scratch.rows).slice_columns(column, scratch.columns);
    scale_factor(scaling, rows.slice_rows(row, scratch.rows).slice_columns(column, scratch.columns), scratch, column);
    return scratch;
}

/// `multiply_scaled` on one thread, for the columns of `right` from `first_output` on. The part of `right` that a depth
/// and a slab cut out stays in the second-level cache while the strips of rows go by.
template <Real T>
void multiply_block(const ScalingArrays& scaling, const Samples& rows, const Panels<T>& right, Index first_output,
                    MatrixView<T> out) {
    constexpr Index kDepth = 384;
    constexpr Index kSlab = 768 / sizeof(T);
    alignas(64) std::array<T, kStripRows * kDepth> strip;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (Index output = 0; output < out.columns; output += kSlab) {
        const MatrixView<T> slab = out.slice_columns(output, std::min(kSlab, out.columns - output));
        for_each_piece(0, rows.columns(), kDepth, [&](Index column, Index depth) {
            for (Index row = 0; row < out.rows; row += kStripRows) {
                const Index height = std::min(kStripRows, out.rows - row);
                const MatrixView<const T> left =
                    factor_of<T>(scaling, rows, row, column, {strip.data(), height, depth, kDepth});
                const bool is_last = row + height == out.rows;
                const auto upcoming =
                    memory_of(rows, is_last ? 0 : row + height, kStripRows, is_last ? column + depth : column, depth);
                ThinProduct<T>{left.data, left.stride, depth, right, column, first_output + output, upcoming}.into(
                    slab.slice_rows(row, height), column > 0);
            }
        });
    }
}

}  // namespace

template <Real T>
Panels<T> panels_of(const backend::Weights& weights, bool transposed) {
    const MatrixView<const double> matrix = weights.matrix;
    Panels<T> panels = transposed ? Panels<T>(matrix.columns, matrix.rows) : Panels<T>(matrix.rows, matrix.columns);
    if (!transposed) panels.set_rows(0, weights.as<T>());
    for (Index i = 0; transposed && i < matrix.rows; ++i)
        panels.set_column(i, matrix.row(i), weights.factors.empty() ? 1 : weights.factors[i]);
    return panels;
}

// With too few rows to share, the threads share the outputs.
template <Real T>
void multiply_scaled(const ScalingArrays& scaling, const Samples& rows, const Panels<T>& right, MatrixView<T> out,
                     int threads) {
    constexpr Index kBlockRows = 40 * kStripRows;
    const Index strips = divide_up(out.rows, kStripRows);
    const Index panels = divide_up(out.columns, right.panel_width());
    const int workers = workers_for(out.rows * rows.columns() * divide_up(out.columns, kTermsPerValue), threads);
    const bool by_rows = strips >= std::min<Index>(4 * Index{workers}, panels);
    const Index unit = by_rows ? kStripRows : right.panel_width();
    share_out(by_rows ? strips : panels, workers, [&](int, Index begin, Index end) {
        if (begin == end) return;
        const Index first = begin * unit;
        const Index last = std::min(end * unit, by_rows ? out.rows : out.columns);
        if (!by_rows) return multiply_block(scaling, rows, right, first, out.slice_columns(first, last - first));
        for (Index row = first; row < last; row += kBlockRows) {
            const Index count = std::min(kBlockRows, last - row);
            multiply_block(scaling, rows.slice_rows(row, count), right, 0, out.slice_rows(row, count));
        }
    });
}

// Threads own columns, so they need no totals of their own. The transpose of a tile is the left factor.
template <Real T>
void add_combinations(const ScalingArrays& scaling, const Samples& rows, const Panels<T>& weights,
                      MatrixView<double> out, int threads) {
    constexpr Index kDepth = 128;
    constexpr Index kColumns = 16 * kStripRows;
    const int workers = workers_for(rows.rows() * out.columns * divide_up(out.rows, kTermsPerValue), threads);
    share_out(divide_up(out.columns, kStripRows), workers, [&](int, Index first_strip, Index last_strip) {
        Matrix<T> tile(kDepth, kColumns);
        Matrix<T> all_sums(kColumns, round_up(out.rows, 16));
        const Index end = std::min(last_strip * kStripRows, out.columns);
        for_each_piece(0, rows.rows(), kLongestSum, [&](Index begin, Index terms) {
            for (Index column = first_strip * kStripRows; column < end; column += kColumns) {
                const Index width = std::min(kColumns, end - column);
                const MatrixView<T> sums = all_sums.view().slice_rows(0, width).slice_columns(0, out.rows);
                for_each_piece(begin, begin + terms, kDepth, [&](Index row, Index depth) {
                    const MatrixView<const T> left =
                        factor_of(scaling, rows, row, column, tile.view().slice_rows(0, depth).slice_columns(0, width));
                    const bool is_last = row + depth == begin + terms;
                    const auto upcoming =
                        memory_of(rows, is_last ? begin : row + depth, depth, is_last ? column + width : column, width);
                    ThinProduct<T>{left.data, {1, left.stride}, depth, weights, row, 0, upcoming}.into(sums,
                                                                                                       row > begin);
                });
                for (Index k = 0; k < out.rows; ++k) {
                    for (Index j = 0; j < width; ++j) out(k, column + j) += sums(j, k);
                }
            }
        });
    });
}

template Panels<float> panels_of(const backend::Weights&, bool);
template Panels<double> panels_of(const backend::Weights&, bool);
template void multiply_scaled(const ScalingArrays&, const Samples&, const Panels<float>&, MatrixView<float>, int);
template void multiply_scaled(const ScalingArrays&, const Samples&, const Panels<double>&, MatrixView<double>, int);
template void add_combinations(const ScalingArrays&, const Samples&, const Panels<float>&, MatrixView<double>, int);
template void add_combinations(const ScalingArrays&, const Samples&, const Panels<double>&, MatrixView<double>, int);

}  // namespace lowdim::cpu
