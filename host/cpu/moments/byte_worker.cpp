#include "cpu/moments/byte_worker.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/moments/sums.hpp"

namespace lowdim::cpu {
namespace {

using backend::ColumnSums;

constexpr Index kSurveyedColumns = 1024;

/// Adds some columns of a block's rows to their sums, four rows at a time so that each sum is loaded once for the four.
LOWDIM_VECTORIZED void survey_bytes(std::span<const std::uint8_t* const> rows, std::uint8_t flip, Index first,
                                    Index count, ColumnSums* totals) {
    std::array<std::int32_t, kSurveyedColumns> sums{};
    std::array<std::int32_t, kSurveyedColumns> squares{};
    std::array<std::int8_t, kSurveyedColumns> lows{};
    std::array<std::int8_t, kSurveyedColumns> highs{};
    lows.fill(INT8_MAX);
    highs.fill(INT8_MIN);
    const auto add = [&]<std::size_t Count>(std::span<const std::uint8_t* const, Count> some) {
        std::array<const std::uint8_t*, Count> from{};
        std::ranges::copy(some, from.begin());
#pragma omp simd
        for (Index j = 0; j < count; ++j) {
            std::int16_t sum = 0;
#pragma GCC unroll 4
            for (const std::uint8_t* row : from) {
                const auto value = static_cast<std::int8_t>(row[first + j] ^ flip);
                sum = static_cast<std::int16_t>(sum + value);
                squares[j] += static_cast<std::int16_t>(value * value);
                lows[j] = value < lows[j] ? value : lows[j];
                highs[j] = value > highs[j] ? value : highs[j];
            }
            sums[j] += sum;
        }
    };
    for (; rows.size() >= 4; rows = rows.subspan(4)) add(rows.first<4>());
    for (; !rows.empty(); rows = rows.subspan(1)) add(rows.first<1>());
    for (Index j = 0; j < count; ++j)
        totals[first + j] += {1.0 * sums[j], 1.0 * squares[j], 1.0 * lows[j], 1.0 * highs[j]};
}

}  // namespace

template <class T>
ByteWorker<T>::ByteWorker(const std::vector<double>& prescale, backend::Order order, int threads)
    : threads_(threads),
      total_{.prescale = prescale, .bits = std::numeric_limits<double>::digits},
      sums_(prescale.size(), {0, 0, HUGE_VAL, -HUGE_VAL}) {
    if (order == backend::Order::pairs) total_.products = zeros<double>(std::ssize(prescale), std::ssize(prescale));
}

template <class T>
Index ByteWorker<T>::bytes(Index columns, backend::Order order) {
    const Index for_products = PackedBytes::kWords * Index{sizeof(std::int32_t)} + columns * Index{sizeof(double)};
    return columns * (Index{sizeof(ColumnSums)} + (order == backend::Order::pairs ? for_products : 0));
}

template <class T>
void ByteWorker<T>::flush(Scratch& scratch) {
    if (pending_.empty()) return;
    const Index rows = std::ssize(pending_);
    const Index columns = std::ssize(sums_);
    const Index width = scratch.panel_width();
    const bool wants_products = total_.products.rows() > 0;
    const auto prepare = [&](int, Index first_panel, Index last_panel) {
        const Index end = std::min(last_panel * width, columns);
        for (Index first = first_panel * width; first < end; first += kSurveyedColumns)
            survey_bytes(pending_, kFlip, first, std::min(kSurveyedColumns, end - first), sums_.data());
        if (wants_products) scratch.pack(pending_, first_panel * width, end);
    };
    share_out(divide_up(columns, width), workers_for(rows * columns / 4, threads_), prepare);
    if (wants_products) scratch.add_cross_products(rows, total_.products, threads_);
    total_.rows += rows;
    pending_.clear();
}

template <class T>
void ByteWorker<T>::merge(const ByteWorker& other) {
    for (std::size_t j = 0; j < sums_.size(); ++j) sums_[j] += other.sums_[j];
    add_to_lower<double>(total_.products, other.total_.products, 0, std::vector<double>(sums_.size()).data(), threads_);
    total_.rows += other.total_.rows;
}

// Each sum is first moved, exactly, to the whole number that is nearest to its column's mean. Little is then left to
// cancel.
template <class T>
backend::PartMoments ByteWorker<T>::take() {
    const Index columns = std::ssize(sums_);
    const std::vector<double>& prescale = total_.prescale;
    total_.columns.resize(columns);
    if (total_.rows == 0) return std::move(total_);

    const auto rows = static_cast<double>(total_.rows);
    std::vector<double> whole;
    std::vector<double> rest;
    for (const ColumnSums& column : sums_) {
        whole.push_back(std::round(column.sum / rows));
        rest.push_back(column.sum - whole.back() * rows);
    }
    const auto centred = [&](double product, Index i, Index j) {
        const double about_whole = product - whole[i] * sums_[j].sum - whole[j] * rest[i];
        return (about_whole - rest[i] * rest[j] / rows) * prescale[i] * prescale[j];
    };
    for (Index j = 0; j < columns; ++j) {
        total_.columns[j] = {(whole[j] + kFlip) * prescale[j], rest[j] / rows * prescale[j],
                             centred(sums_[j].squares, j, j), sums_[j].low + kFlip, sums_[j].high + kFlip};
    }
    for (Index i = 0; i < total_.products.rows(); ++i) {
        const double excess = PackedBytes::bias() * sums_[i].sum;
        for (Index j = 0; j <= i; ++j) total_.products(i, j) = centred(total_.products(i, j) - excess, i, j);
    }
    return std::move(total_);
}

template class ByteWorker<std::uint8_t>;
template class ByteWorker<std::int8_t>;

}  // namespace lowdim::cpu
