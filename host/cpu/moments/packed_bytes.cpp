#include "cpu/moments/packed_bytes.hpp"

#include <array>

#include "core/parallel.hpp"
#include "cpu/kernels/byte_simd.hpp"
#include "cpu/moments/panel_syrk.hpp"

namespace lowdim::cpu {

PackedBytes::PackedBytes(Index columns, std::uint8_t flip) : flip_(flip), zero_row_(columns, flip) {
    with_fastest_bytes([&]<class S>(S) {
        width_ = PanelSyrk<S>::kWidth;
        rows_per_word_ = sizeof(typename S::Word) / sizeof(typename S::Term);
    });
    // The spare words keep the panels from starting in the same cache set.
    panels_ = {nullptr, divide_up(columns, width_), (kWords + 2) * width_};
    storage_ = detail::allocate_host(panels_.rows * panels_.columns * sizeof(std::int32_t));
    panels_.data = static_cast<std::int32_t*>(storage_.get());
    std::fill_n(panels_.data, panels_.rows * panels_.columns, 0);
}

void PackedBytes::pack(std::span<const std::uint8_t* const> rows, Index begin, Index end) {
    with_fastest_bytes([&, flip = flip_]<class S>(S) {
        using Term = std::make_unsigned_t<typename S::Term>;
        constexpr Index kTerms = sizeof(typename S::Word) / sizeof(Term);
        constexpr Index kWidth = PanelSyrk<S>::kWidth;
        std::array<const std::uint8_t*, kTerms> from{};
        const auto fill = [&](Index word, Index first, Index count) {
            std::int32_t* to = &panels_(first / kWidth, word * kWidth);
#pragma omp simd simdlen(S::kCount)
            for (Index k = 0; k < count; ++k) {
                std::uint32_t terms = 0;
#pragma GCC unroll 4
                for (Index t = 0; t < kTerms; ++t) {
                    const auto value = static_cast<std::int8_t>(from[t][first + k] ^ flip);
                    terms |= std::uint32_t{static_cast<Term>(value)} << (8 * sizeof(Term) * t);
                }
                to[k] = static_cast<std::int32_t>(terms);
            }
        };
        for (Index row = 0; row < std::ssize(rows); row += kTerms) {
            for (Index t = 0; t < kTerms; ++t) from[t] = row + t < std::ssize(rows) ? rows[row + t] : zero_row_.data();
            Index first = begin;
            for (; first + kWidth <= end; first += kWidth) fill(row / kTerms, first, kWidth);
            if (first < end) fill(row / kTerms, first, end - first);
        }
    });
}

void PackedBytes::add_cross_products(Index rows, MatrixView<double> total, int threads) const {
    const Index words = divide_up(rows, rows_per_word_);
    const Index tiles = panels_.rows * (panels_.rows + 1) / 2;
    share_out(tiles, workers_for(tiles * width_ * words, threads), [&](int, Index begin, Index end) {
        with_fastest_bytes([&]<class S>(S) { PanelSyrk<S>::add(panels_, words, begin, end, total); });
    });
}

int PackedBytes::bias() {
    int bias = 0;
    with_fastest_bytes([&]<class S>(S) { bias = S::kBias; });
    return bias;
}

}  // namespace lowdim::cpu
