#include "methods/dimension/far_rows.hpp"

#include <algorithm>
#include <cmath>

namespace lowdim::methods {
namespace {

constexpr Index kFewestInCluster = 6;

/// The rows between two gaps.
struct Band {
    RowSubset own;
    double nearest;
};

/// The distances in all the ranks' tails, as far as a gap after the `most`th needs them. They fall.
std::vector<double> pooled_distances(const SharedRows& rows, const Tail& tail, Index most) {
    std::vector<double> distances;
    for (const RowDistance& own : tail.rows) distances.push_back(own.squared);
    std::ranges::sort(distances, std::greater());
    distances.resize(std::min(std::ssize(distances), most + kTailRows));
    distances = rows.pool(distances);
    std::ranges::sort(distances, std::greater());
    return distances;
}

/// Whether the first `count` distances stand apart. In a power-law tail, i times the logarithm of step i is exponential
/// with one mean for all i (Hill, 1975), which the steps below the gap tell. A ratio of 100 is a gap in any tail.
/// The tail starts from the `usual` distance.
bool is_gap(std::span<const double> falling, Index count, double usual) {
    constexpr double kUnlikely = 10;
    const auto excess = [&](Index i) { return std::max({falling[i] - usual, usual / 4, 1 / kFarthest}); };
    const auto step = [&](Index i) { return std::log(excess(i - 1) / excess(i)); };
    if (falling[count - 1] < 4 * falling[count]) return false;
    const Index steps = std::min(kTailRows - 1, std::ssize(falling) - 1 - count);
    double sum = 0;
    for (Index i = count + 1; i <= count + steps; ++i) sum += static_cast<double>(i) * step(i);
    return falling[count - 1] >= 100 * falling[count] ||
           static_cast<double>(count * steps) * step(count) > kUnlikely * sum;
}

/// Takes out the rows above each gap, `most` at most, unless they are enough for a cluster and are one.
std::optional<RowSubset> without_bands(const SharedRows& rows, const Tail& tail, double usual, Index most,
                                       const std::function<bool(const Band&)>& is_cluster) {
    const std::vector<double> falling = pooled_distances(rows, tail, most);
    std::optional<RowSubset> near;
    Index above = 0;
    for (Index count = 1; count <= most && count < std::ssize(falling) && falling[count - 1] >= tail.least; ++count) {
        if (!is_gap(falling, count, usual)) continue;
        Band band{{std::vector(rows.share().rows(), false)}, falling[count - 1]};
        for (const auto& [squared, row] : tail.rows)
            band.own.kept[row] = squared >= band.nearest && squared <= falling[above];
        if (count - std::exchange(above, count) >= kFewestInCluster && is_cluster(band)) continue;
        if (!near) near = RowSubset{std::vector(rows.share().rows(), true)};
        for (const auto& [squared, row] : tail.rows) near->kept[row] = near->kept[row] && !band.own.kept[row];
    }
    return near;
}

/// Whether these rows are spread as others are: not scattered, as mistakes are, and not far mainly by values that they
/// all have, as with a code for "missing".
bool spread_like_data(const backend::PartMoments& band, std::span<const ColumnBulk> columns) {
    constexpr double kWidest = 30;
    double tied = 0;
    double untied = 0;
    for (Index j = 0; j < std::ssize(columns); ++j) {
        const auto& [prescale, origin, offset, gain] = columns[j].scale;
        const double spread = deviation_of(band, j) * prescale * gain;
        if (spread > kWidest) return false;
        (spread == 0 ? tied : untied) += std::pow((mean_of(band, j) * prescale - origin) * gain, 2);
    }
    return tied <= untied;
}

}  // namespace

std::optional<RowSubset> without_far_cells(const SharedRows& rows, std::span<const ColumnBulk> columns) {
    constexpr double kFar = 10;
    if (std::ranges::max(columns, {}, &ColumnBulk::reach).reach < kFar) return std::nullopt;
    backend::Scaling scaling;
    for (const ColumnBulk& column : columns) {
        scaling.push_back(column.scale);
        if (column.reach < kFar) scaling.back().gain = 0;
    }
    return without_bands(rows, longest_rows(rows, scaling, kFar * kFar), 0, rows.rows() / 2, [&](const Band& band) {
        const SharedRows own = rows.subset(band.own);
        const auto moments = own.measure(backend::Partition(own.rows()), backend::Order::columns);
        const bool verdict = rows.is_first() && spread_like_data(moments.front(), columns);
        return rows.broadcast(std::array{static_cast<double>(verdict)}).front() != 0;
    });
}

std::optional<RowSubset> without_stray_rows(const SharedRows& rows, const backend::Partition& partition,
                                            Mahalanobis distances) {
    if (distances.mean == 0) return std::nullopt;
    // A training row widens the very spread that it is measured by, so its distance cannot pass N. This undoes that.
    const auto training = static_cast<double>(partition.counts().training);
    for (auto& [squared, row] : distances.tail.rows) {
        if (training >= 10 * distances.mean &&
            partition.part_of(rows.rows_before() + row) == backend::Partition::kTraining)
            squared /= 1 - std::min(squared / training, 0.99);
    }
    // Where m of N rows make up a direction between them, each lies at a squared distance of N / m.
    const double alone = std::max(training / (kFewestInCluster - 2), 20 * distances.mean);
    return without_bands(rows, distances.tail, distances.mean, rows.rows() / 10,
                         [&](const Band& band) { return band.nearest < alone; });
}

}  // namespace lowdim::methods
