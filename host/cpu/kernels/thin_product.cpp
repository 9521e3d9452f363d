#include "cpu/kernels/thin_product.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/host_matrix.hpp"
#include "cpu/kernels/instruction_set.hpp"

namespace lowdim::cpu {
namespace {

LOWDIM_BEGIN_KERNELS

/// Walks over a block's cache lines. Asked for all at once, they would fill the processor's queue and stall it.
class Prefetcher {
public:
    explicit Prefetcher(MatrixView<const std::byte> block) : block_(block) {}

    Index steps() const { return block_.rows * divide_up(block_.columns + kLine, kStep); }

    void step() {
        if (block_.rows == 0) return;
        const Index end = std::min(column_ + kStep, block_.columns + kLine);
        for (; column_ < end; column_ += kLine) __builtin_prefetch(block_.data + column_, 0, 2);
        if (end < block_.columns + kLine) return;
        column_ = 0;
        block_.data += block_.stride;
        --block_.rows;
    }

private:
    static constexpr Index kLine = 64;
    static constexpr Index kStep = 8 * kLine;

    MatrixView<const std::byte> block_;
    Index column_ = 0;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): a template argument drops the attributes of a vector
template <class S>
class ThinKernel {
    using T = typename S::Word;
    using Vector = typename S::Vector;
    static constexpr Index kVectors = std::max<Index>(S::kSums / kStripRows, 2);

public:
    static constexpr Index kWidth = kVectors * S::kCount;

    ThinKernel(const ThinProduct<T>& product, MatrixView<T> out, bool add)
        : product_(product), out_(out), add_(add), prefetcher_(product.upcoming) {
        const Index terms = divide_up(out.rows, kStripRows) * divide_up(out.columns, kWidth) * product.depth;
        interval_ =
            static_cast<Index>(std::bit_floor<std::size_t>(1 + terms / std::max<Index>(prefetcher_.steps(), 1)));
    }

    /// A strip costs as much as three single rows.
    void run() {
        Index row = 0;
        for (; row + 2 < out_.rows; row += kStripRows) {
            for (Index column = 0; column < out_.columns; column += kWidth) multiply_narrowest<kVectors>(row, column);
        }
        for (; row < out_.rows; ++row) {
            for (Index column = 0; column < out_.columns; column += kWidth) multiply_row(row, column);
        }
    }

private:
    const Vector* panel(Index column) const {
        const T* start = product_.right.panel((product_.first_column + column) / kWidth);
        return reinterpret_cast<const Vector*>(start) + product_.first_row * kVectors;
    }

    template <Index Vectors>
    void multiply_narrowest(Index row, Index column) {
        if constexpr (Vectors > 1) {
            if (out_.columns - column <= (Vectors - 1) * S::kCount) return multiply_narrowest<Vectors - 1>(row, column);
        }
        multiply_strip<Vectors>(row, column);
    }

    /// The last row stands in for those that the strip lacks.
    template <Index Vectors>
    void multiply_strip(Index row, Index column) {
        std::array<const T*, kStripRows> left{};
        for (Index i = 0; i < kStripRows; ++i)
            left[i] = product_.left + std::min(row + i, out_.rows - 1) * product_.strides.row;
        const Vector* right = panel(column);
        const Index step = product_.strides.column;
        Vector sums[kStripRows][Vectors]{};
        for (Index k = 0; k < product_.depth;) {
            prefetcher_.step();
            const Index end = std::min(k + interval_, product_.depth);
            for (; k < end; ++k) {
#pragma GCC unroll 6
                for (Index i = 0; i < kStripRows; ++i) {
#pragma GCC unroll 4
                    for (Index v = 0; v < Vectors; ++v) sums[i][v] += left[i][k * step] * right[k * kVectors + v];
                }
            }
        }
#pragma GCC unroll 6
        for (Index i = 0; i < kStripRows; ++i) {
#pragma GCC unroll 4
            for (Index v = 0; v < Vectors; ++v) {
                if (row + i < out_.rows) store(sums[i][v], row + i, column + v * S::kCount);
            }
        }
    }

    /// Four terms at a time have sums of their own, so that none waits for the one before.
    void multiply_row(Index row, Index column) {
        constexpr Index kChains = 4;
        const T* left = product_.left + row * product_.strides.row;
        const Vector* right = panel(column);
        Vector sums[kChains][kVectors]{};
        const auto add_term = [&](Index chain, Index k) {
#pragma GCC unroll 4
            for (Index v = 0; v < kVectors; ++v)
                sums[chain][v] += left[k * product_.strides.column] * right[k * kVectors + v];
        };
        Index k = 0;
        for (; k + kChains <= product_.depth; k += kChains) {
#pragma GCC unroll 4
            for (Index chain = 0; chain < kChains; ++chain) add_term(chain, k + chain);
        }
        for (; k < product_.depth; ++k) add_term(0, k);
#pragma GCC unroll 4
        for (Index v = 0; v < kVectors; ++v)
            store((sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]), row, column + v * S::kCount);
    }

    void store(const Vector& sum, Index row, Index column) {
        if (column + S::kCount <= out_.columns) {
            Vector total{};
            if (add_) std::memcpy(&total, &out_(row, column), sizeof(total));
            total += sum;
            std::memcpy(&out_(row, column), &total, sizeof(total));
            return;
        }
        const Vector lanes = sum;  // indexing the sum itself would keep it out of its register
        for (Index j = column; j < out_.columns; ++j) out_(row, j) = (add_ ? out_(row, j) : 0) + lanes[j - column];
    }

    const ThinProduct<T> product_;
    MatrixView<T> out_;
    bool add_;
    Prefetcher prefetcher_;
    Index interval_ = 0;  ///< the terms between its steps
};
// NOLINTEND(modernize-avoid-c-arrays)

LOWDIM_END_KERNELS

}  // namespace

template <Real T>
Panels<T>::Panels(Index rows, Index columns) : rows_(rows), columns_(columns) {
    with_widest_simd<T>([&]<class S>(S) { width_ = ThinKernel<S>::kWidth; });
    values_ = zeros<T>(divide_up(columns, width_), rows * width_);
}

template <Real T>
void Panels<T>::set_rows(Index first, MatrixView<const T> rows) {
    for (Index column = 0; column < columns_; column += width_) {
        T* to = &(*this)(first, column);
        for (Index i = 0; i < rows.rows; ++i)
            std::copy_n(&rows(i, column), std::min(width_, columns_ - column), to + i * width_);
    }
}

template <Real T>
void ThinProduct<T>::into(MatrixView<T> out, bool add) const {
    with_widest_simd<T>([&]<class S>(S) { ThinKernel<S>(*this, out, add).run(); });
}

template class Panels<float>;
template class Panels<double>;
template struct ThinProduct<float>;
template struct ThinProduct<double>;

}  // namespace lowdim::cpu
