#include "cpu/moments/whole_numbers.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "core/parallel.hpp"
#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

/// Returns whether the bytes are the values less `origin`. Adding and taking away `kRounder` leaves a whole number.
template <Real T>
LOWDIM_VECTORIZED bool narrow_row(const T* from, Index count, int origin, std::int8_t* to) {
    using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
    constexpr T kRounder = 1.5 / std::numeric_limits<T>::epsilon();
    const Bits least = std::bit_cast<Bits>(kRounder + static_cast<T>(origin - 128));
    Bits misfits = 0;
#pragma omp simd reduction(| : misfits)
    for (Index j = 0; j < count; ++j) {
        const T sum = from[j] + kRounder;
        const Bits level = std::bit_cast<Bits>(sum) - least;
        misfits |= (level >> 8) | static_cast<Bits>(sum - kRounder != from[j]);
        to[j] = static_cast<std::int8_t>(level - 128);
    }
    return misfits == 0;
}

}  // namespace

template <Real T>
std::optional<MatrixView<const std::int8_t>> WholeNumbers::narrow(MatrixView<const T> block, int threads) {
    const auto try_rows = [&](Index rows, int origin) {
        bytes_.resize(std::max(std::ssize(bytes_), rows * block.columns));
        std::atomic<bool> fit = true;
        share_out(rows, workers_for(rows * block.columns / 4, threads), [&](int, Index begin, Index end) {
            for (Index i = begin; i < end && fit; ++i) {
                if (!narrow_row(&block(i, 0), block.columns, origin, &bytes_[i * block.columns])) fit = false;
            }
        });
        return fit.load();
    };
    for (const int origin : {128, 0}) {  // one row rules out most data, before any memory is taken
        if (origin_.value_or(origin) != origin || !try_rows(1, origin) || !try_rows(block.rows, origin)) continue;
        origin_ = origin;
        return MatrixView<const std::int8_t>{bytes_.data(), block.rows, block.columns};
    }
    return std::nullopt;
}

void WholeNumbers::restore(backend::PartMoments& moments) const {
    const int origin = origin_.value_or(0);
    for (std::size_t j = 0; j < moments.columns.size(); ++j) {
        moments.columns[j].origin += origin * moments.prescale[j];
        moments.columns[j].low += origin;
        moments.columns[j].high += origin;
    }
}

template std::optional<MatrixView<const std::int8_t>> WholeNumbers::narrow(MatrixView<const float>, int);
template std::optional<MatrixView<const std::int8_t>> WholeNumbers::narrow(MatrixView<const double>, int);

}  // namespace lowdim::cpu
