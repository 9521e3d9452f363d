#include "methods/dimension/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/dimension/column_bulk.hpp"
#include "methods/dimension/dependence.hpp"
#include "methods/dimension/far_rows.hpp"
#include "methods/rows.hpp"

namespace lowdim::methods {

Screened screen(const SharedRows& all, const NetworkOptions& options, Dependence dependence) {
    constexpr int kMostRounds = 4;  // far rows can hide less far ones
    if (all.is_wide()) check_may_be_held(all.share());
    const SharedRows held = all.held();
    Screened result{held, {}};
    auto& [rows, data] = result;
    std::vector<bool> kept(all.share().rows(), true);

    for (int round = 1;; ++round) {
        const backend::Partition partition(count_parts(rows.rows(), options.split), options.seed);
        std::vector<backend::PartMoments> moments =
            rows.measure(partition, rows.is_wide() ? backend::Order::columns : backend::Order::pairs, options.progress);
        const std::vector<ColumnBulk> bulk = measure_bulk(rows, moments, options.seed);

        std::optional<RowSubset> near = round < kMostRounds ? without_far_cells(rows, bulk) : std::nullopt;
        if (!near) {
            if (rows.is_first())
                data.emplace(rows.backend(), rows.share(), partition, rows.dtype(), std::move(moments),
                             rare_columns(bulk));
            Mahalanobis distances = mahalanobis(rows, data);
            if (data) data->kurtosis = distances.kurtosis;
            if (round < kMostRounds) near = without_stray_rows(rows, partition, std::move(distances));
        }
        if (!near) break;

        data.reset();
        auto verdict = near->kept.begin();
        for (auto&& stays : kept) stays = stays && *verdict++;
        rows = held.subset({kept}).held();
    }

    std::vector<double> far;
    if (rows.rows() < all.rows()) {
        for (Index row = 0; row < std::ssize(kept); ++row) {
            if (!kept[row]) far.push_back(static_cast<double>(all.rows_before() + row));
        }
        far = rows.pool(far);
    }
    if (data) {
        data->screening.outlier_rows.assign(far.begin(), far.end());
        if (dependence == Dependence::wanted) find_dependence(*data);
    }
    return result;
}

}  // namespace lowdim::methods
