// SYRK, written out, for a block that is stored as panels of a few columns. BLAS would copy the block twice more into
// such panels, and leave the products in a matrix of their own. Here each tile of products goes from the cache into the
// float64 total.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/kernels/instruction_set.hpp"

namespace lowdim::cpu {

LOWDIM_BEGIN_KERNELS

/// A panel is three vectors wide, and a strip of its columns is so tall that their products with a panel fill the
/// registers. `S` is `Simd` or `ByteSimd`.
template <class S>
class PanelSyrk {
    using Word = typename S::Word;
    using Vector = typename S::Vector;
    static constexpr Index kVectors = 3;
    static constexpr Index kStrip = S::kSums / kVectors;

    /// So many rows of two panels stay in the first-level cache.
    static constexpr Index kDepth = (12 << 10) / (kVectors * sizeof(Vector));

public:
    static constexpr Index kWidth = kVectors * S::kCount;
    static_assert(kWidth % kStrip == 0);

    /// Adds the tiles from `begin` to `end` of the lower triangle of xᵀx to `total`. Each row of `panels` is a panel of
    /// x, whose first `rows` rows count.
    static void add(MatrixView<const Word> panels, Index rows, Index begin, Index end, MatrixView<double> total) {
        Index tile = 0;
        for (Index i = 0; i < total.rows; i += kWidth) {
            for (Index j = 0; j <= i; j += kWidth, ++tile) {
                if (begin <= tile && tile < end) add_tile(panels, rows, i, j, total);
            }
        }
    }

private:
    /// tile += stripᵀ · panel, over `rows` rows.
    static void multiply(const Word* strip, const Vector* panel, Index rows, Vector* tile) {
        Vector sums[kStrip][kVectors]{};  // NOLINT(modernize-avoid-c-arrays): a template argument drops the attributes
#pragma GCC unroll 2
        for (Index row = 0; row < rows; ++row) {
#pragma GCC unroll 8
            for (Index s = 0; s < kStrip; ++s) {
#pragma GCC unroll 3
                for (Index v = 0; v < kVectors; ++v)
                    S::multiply_add(sums[s][v], strip[row * kWidth + s], panel[row * kVectors + v]);
            }
        }
#pragma GCC unroll 24
        for (Index k = 0; k < kStrip * kVectors; ++k) tile[k] += sums[k / kVectors][k % kVectors];
    }

    /// total += leftᵀ · right, on and below the diagonal, for the panels that start at columns i and j.
    static void add_tile(MatrixView<const Word> panels, Index rows, Index i, Index j, MatrixView<double> total) {
        const Index height = std::min(kWidth, total.rows - i);
        alignas(sizeof(Vector)) std::array<Word, kWidth * kWidth> tile{};
        for (Index first = 0; first < rows; first += kDepth) {
            const Word* left = &panels(i / kWidth, first * kWidth);
            const auto* right = reinterpret_cast<const Vector*>(&panels(j / kWidth, first * kWidth));
            for (Index s = 0; s < height; s += kStrip) {
                if (first + kDepth >= rows) prefetch(total, i + s, std::min(kStrip, height - s), j);
                multiply(left + s, right, std::min(kDepth, rows - first), reinterpret_cast<Vector*>(&tile[s * kWidth]));
            }
        }
        for (Index s = 0; s < height; ++s) {
            double* to = &total(i + s, j);
            const Index count = std::min(kWidth, i + s + 1 - j);
#pragma omp simd
            for (Index column = 0; column < count; ++column) to[column] += tile[s * kWidth + column];
        }
    }

    static void prefetch(MatrixView<double> total, Index i, Index height, Index j) {
        for (Index s = 0; s < height; ++s) {
            for (Index column = 0; column < kWidth; column += 8) __builtin_prefetch(&total(i + s, j) + column, 1);
        }
    }
};

LOWDIM_END_KERNELS

}  // namespace lowdim::cpu
