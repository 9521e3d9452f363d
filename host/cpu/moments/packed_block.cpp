#include "cpu/moments/packed_block.hpp"

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "cpu/kernels/instruction_set.hpp"
#include "cpu/moments/panel_syrk.hpp"

namespace lowdim::cpu {

template <Real P>
PackedBlock<P>::PackedBlock(Index most_rows, Index columns) {
    with_widest_simd<P>([&]<class S>(S) { width_ = PanelSyrk<S>::kWidth; });
    // The spare rows keep the panels from starting in the same cache set.
    panels_ = zeros<P>(divide_up(columns, width_), (most_rows + 2) * width_);
}

template <Real P>
template <Real T>
void PackedBlock<P>::centre(const ScalingArrays& centring, std::span<const T* const> rows, Index begin, Index end) {
    const double* prescale = centring.prescale.data();
    const double* origin = centring.origin.data();
    const double* offset = centring.offset.data();
    with_widest_simd<P>([&]<class S>(S) {
        constexpr Index kWidth = PanelSyrk<S>::kWidth;
        const auto fill = [&](Index row, Index first, Index count) {
            const T* from = rows[row];
            P* to = &panels_(first / kWidth, row * kWidth);
#pragma omp simd
            for (Index k = 0; k < count; ++k) {
                const Index j = first + k;
                to[k] = static_cast<P>(
                    backend::scaled<backend::Direction::forward>(from[j], prescale[j], origin[j], offset[j], 1));
            }
        };
        for (Index row = 0; row < std::ssize(rows); ++row) {
            Index first = begin;
            for (; first + kWidth <= end; first += kWidth) fill(row, first, kWidth);
            if (first < end) fill(row, first, end - first);
        }
    });
}

template <Real P>
void PackedBlock<P>::add_cross_products(Index rows, MatrixView<double> total, int threads) const {
    const Index tiles = panels_.rows() * (panels_.rows() + 1) / 2;
    share_out(tiles, workers_for(tiles * width_ * rows, threads), [&](int, Index begin, Index end) {
        with_widest_simd<P>([&]<class S>(S) { PanelSyrk<S>::add(panels_, rows, begin, end, total); });
    });
}

template class PackedBlock<float>;
template class PackedBlock<double>;
template void PackedBlock<float>::centre(const ScalingArrays&, std::span<const float* const>, Index, Index);
template void PackedBlock<double>::centre(const ScalingArrays&, std::span<const float* const>, Index, Index);
template void PackedBlock<double>::centre(const ScalingArrays&, std::span<const double* const>, Index, Index);

}  // namespace lowdim::cpu
