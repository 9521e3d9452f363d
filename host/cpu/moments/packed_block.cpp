#include "cpu/moments/packed_block.hpp"

#include <algorithm>
#include <array>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"

namespace lowdim::cpu {
namespace {

/// A panel is three vectors wide, and a strip of its columns is so tall that their products with a panel fill the
/// registers.
template <Real P, Index Bytes, Index Strip>
struct Kernel {
    using Vector [[gnu::vector_size(Bytes), gnu::may_alias]] = P;
    static constexpr Index kVectors = 3;
    static constexpr Index kWidth = kVectors * Bytes / sizeof(P);
    static_assert(kWidth % Strip == 0);

    /// So many rows of two panels stay in the first-level cache.
    static constexpr Index kDepth = (12 << 10) / (kVectors * Bytes);

    /// tile += stripᵀ · panel, over `rows` rows.
    static void multiply(const P* strip, const Vector* panel, Index rows, Vector* tile) {
        Vector sums[Strip][kVectors]{};  // NOLINT(modernize-avoid-c-arrays): a template argument drops the attributes
#pragma GCC unroll 2
        for (Index row = 0; row < rows; ++row) {
#pragma GCC unroll 8
            for (Index s = 0; s < Strip; ++s) {
#pragma GCC unroll 3
                for (Index v = 0; v < kVectors; ++v) sums[s][v] += strip[row * kWidth + s] * panel[row * kVectors + v];
            }
        }
#pragma GCC unroll 24
        for (Index k = 0; k < Strip * kVectors; ++k) tile[k] += sums[k / kVectors][k % kVectors];
    }

    /// total += leftᵀ · right, on and below the diagonal, for the panels that start at columns i and j.
    static void add_tile(MatrixView<const P> panels, Index rows, Index i, Index j, MatrixView<double> total) {
        const Index height = std::min(kWidth, total.rows - i);
        alignas(Bytes) std::array<P, kWidth * kWidth> tile{};
        for (Index first = 0; first < rows; first += kDepth) {
            const P* left = &panels(i / kWidth, first * kWidth);
            const auto* right = reinterpret_cast<const Vector*>(&panels(j / kWidth, first * kWidth));
            for (Index s = 0; s < height; s += Strip) {
                if (first + kDepth >= rows) prefetch(total, i + s, std::min(Strip, height - s), j);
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

// Each of these compiles all that `work` calls for its own instruction set.
#ifdef __x86_64__
template <Real P, class Work>
[[gnu::target("avx512f"), gnu::flatten]] void with_avx512(const Work& work) {
    work(Kernel<P, 64, 8>());
}

template <Real P, class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
    work(Kernel<P, 32, 4>());
}
#endif

template <Real P, class Work>
void with_best_kernel(const Work& work) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return with_avx512<P>(work);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2<P>(work);
#endif
    work(Kernel<P, 16, 3>());
}

}  // namespace

template <Real P>
PackedBlock<P>::PackedBlock(Index most_rows, Index columns) {
    with_best_kernel<P>([&]<class K>(K) { width_ = K::kWidth; });
    // The spare rows keep the panels from starting in the same cache set.
    panels_ = zeros<P>(divide_up(columns, width_), (most_rows + 2) * width_);
}

template <Real P>
template <Real T>
void PackedBlock<P>::centre(const ScalingArrays& centring, std::span<const T* const> rows, Index begin, Index end) {
    const double* prescale = centring.prescale.data();
    const double* origin = centring.origin.data();
    const double* offset = centring.offset.data();
    with_best_kernel<P>([&]<class K>(K) {
        const auto fill = [&](Index row, Index first, Index count) {
            const T* from = rows[row];
            P* to = &panels_(first / K::kWidth, row * K::kWidth);
#pragma omp simd
            for (Index k = 0; k < count; ++k) {
                const Index j = first + k;
                to[k] = static_cast<P>(
                    backend::scaled<backend::Direction::forward>(from[j], prescale[j], origin[j], offset[j], 1));
            }
        };
        for (Index row = 0; row < std::ssize(rows); ++row) {
            Index first = begin;
            for (; first + K::kWidth <= end; first += K::kWidth) fill(row, first, K::kWidth);
            if (first < end) fill(row, first, end - first);
        }
    });
}

template <Real P>
void PackedBlock<P>::add_cross_products(Index rows, MatrixView<double> total, int threads) const {
    const Index tiles = panels_.rows() * (panels_.rows() + 1) / 2;
    share_out(tiles, workers_for(tiles * width_ * rows, threads), [&](int, Index begin, Index end) {
        with_best_kernel<P>([&]<class K>(K) {
            Index tile = 0;
            for (Index i = 0; i < total.rows; i += K::kWidth) {
                for (Index j = 0; j <= i; j += K::kWidth, ++tile) {
                    if (begin <= tile && tile < end) K::add_tile(panels_, rows, i, j, total);
                }
            }
        });
    });
}

template class PackedBlock<float>;
template class PackedBlock<double>;
template void PackedBlock<float>::centre(const ScalingArrays&, std::span<const float* const>, Index, Index);
template void PackedBlock<double>::centre(const ScalingArrays&, std::span<const float* const>, Index, Index);
template void PackedBlock<double>::centre(const ScalingArrays&, std::span<const double* const>, Index, Index);

}  // namespace lowdim::cpu
