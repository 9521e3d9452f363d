#include "methods/dimension/column_bulk.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lowdim::methods {
namespace {

constexpr std::array kQuantiles{0.025, 0.15, 0.5, 0.85, 0.975};
constexpr double kMiddleDeviations = 2.07;  // between a normal column's quantiles at 0.15 and 0.85
constexpr double kHalved = 0.5;             // values are, so that no difference overflows

/// The number of rows, and then each column's quantiles. Nothing, for no rows.
std::vector<double> own_quantiles(Backend& backend, const Samples& share, std::uint64_t seed) {
    constexpr Index kSample = 256;
    if (share.rows() == 0) return {};
    Matrix<double> columns = transpose(draw_rows(backend, share, std::min(kSample, share.rows()), seed,
                                                 backend::Scaling(share.columns(), {.prescale = kHalved})));
    std::vector<double> result{static_cast<double>(share.rows())};
    for (Index j = 0; j < columns.rows(); ++j) {
        const std::span values = columns.row(j);
        std::ranges::sort(values);
        for (const double quantile : kQuantiles)
            result.push_back(values[std::lround(quantile * static_cast<double>(values.size() - 1))]);
    }
    return result;
}

/// For each entry of the ranks' lists, their median by weight, which is each list's first entry.
std::vector<double> weighted_medians(MatrixView<const double> lists, Index total_weight) {
    std::vector<double> medians;
    std::vector<std::pair<double, double>> entries(lists.rows);
    for (Index j = 1; j < lists.columns; ++j) {
        for (Index i = 0; i < lists.rows; ++i) entries[i] = {lists(i, j), lists(i, 0)};
        std::ranges::sort(entries);
        auto entry = entries.begin();
        for (double below = entry->second; 2 * below < static_cast<double>(total_weight);) below += (++entry)->second;
        medians.push_back(entry->first);
    }
    return medians;
}

/// For each column its lowest and highest value, and the share of its variance that the farther of them holds.
std::vector<double> extremes_of(std::span<const backend::PartMoments> parts) {
    if (parts.empty()) return {};
    backend::PartMoments whole;
    for (const backend::PartMoments& part : parts) merge(whole, {part.rows, part.prescale, part.columns});
    std::vector<double> result;
    for (Index j = 0; j < std::ssize(whole.columns); ++j) {
        const double low = kHalved * whole.columns[j].low;
        const double high = kHalved * whole.columns[j].high;
        const double mean = kHalved * mean_of(whole, j);
        const double deviation = kHalved * deviation_of(whole, j);
        const double z = deviation > 0 ? std::max(high - mean, mean - low) / deviation : 0;
        result.insert(result.end(), {low, high, z * z / static_cast<double>(whole.rows)});
    }
    return result;
}

}  // namespace

std::vector<ColumnBulk> measure_bulk(const SharedRows& rows, std::span<const backend::PartMoments> moments,
                                     std::uint64_t seed) {
    const Stage stage(rows.backend(), "screening");
    const Index length = 1 + std::ssize(kQuantiles) * rows.columns();
    const std::vector<double> lists = rows.pool(own_quantiles(rows.backend(), rows.share(), seed));
    const std::vector<double> quantiles =
        weighted_medians({lists.data(), std::ssize(lists) / length, length}, rows.rows());
    const std::vector<double> extremes = rows.broadcast(extremes_of(moments));

    const double least_spike = std::clamp(200 / static_cast<double>(rows.rows()), 1.0 / 30, 0.1);
    std::vector<ColumnBulk> columns;
    for (Index j = 0; j < rows.columns(); ++j) {
        const double* at = &quantiles[j * kQuantiles.size()];
        const auto [low, high, spike] = std::array{extremes[3 * j], extremes[3 * j + 1], extremes[3 * j + 2]};
        const double rounding = 0x1p-48 * std::abs(at[2]);
        const double deviation = at[3] - at[1] > rounding ? (at[3] - at[1]) / kMiddleDeviations : 0;
        const double prescale = prescale_for(deviation, Dtype::f64);
        columns.push_back(
            {.scale = {kHalved * prescale, at[2] * prescale, 0, deviation > 0 ? 1 / (deviation * prescale) : 0},
             .reach = deviation > 0 ? std::max(high - at[2], at[2] - low) / deviation : 0,
             .varies = spike > 0,
             .rare = at[4] - at[0] <= rounding && spike >= least_spike});
    }
    return columns;
}

std::vector<Index> rare_columns(std::span<const ColumnBulk> columns) {
    std::vector<Index> rare;
    for (Index j = 0; j < std::ssize(columns); ++j) {
        if (columns[j].rare) rare.push_back(j);
    }
    return 2 * std::ssize(rare) > std::ranges::count(columns, true, &ColumnBulk::varies) ? std::vector<Index>() : rare;
}

}  // namespace lowdim::methods
