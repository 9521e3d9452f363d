#include "methods/dimension/screen.hpp"

#include "methods/dimension/column_bulk.hpp"
#include "methods/dimension/dependence.hpp"
#include "methods/dimension/far_rows.hpp"

namespace lowdim::methods {
namespace {

/// A small job multiplies in float64 at once, which costs less than finding out whether it must.
Dtype first_precision(const SharedRows& rows) {
    const auto columns = static_cast<double>(rows.columns());
    return static_cast<double>(rows.rows()) * columns * columns < 2e8 ? Dtype::f64 : rows.dtype();
}

/// Where `SplitData` wants the products.
Memory home_for(const SharedRows& rows) { return rows.backend().suited_to(rows.columns()).home_of(rows.columns()); }

/// Measures the rows. If it `looks` and finds far ones, it returns the others. Otherwise it sets `data` on rank 0.
std::optional<RowSubset> measure_or_reject(const SharedRows& rows, const NetworkOptions& options, bool looks,
                                           std::optional<SplitData>& data) {
    data.reset();
    const backend::Partition partition(count_parts(rows.rows(), options.split), options.seed);
    Measured measured = measure_parts(rows, partition, rows.is_wide() ? backend::Order::columns : backend::Order::pairs,
                                      first_precision(rows), home_for(rows));
    const std::vector<ColumnBulk> bulk = measure_bulk(rows, measured.moments, options.seed);
    if (auto near = looks ? without_far_cells(rows, bulk) : std::nullopt) return near;

    if (rows.is_first())
        data.emplace(rows.backend(), rows.share(), partition, rows.dtype(), std::move(measured), rare_columns(bulk));
    Mahalanobis distances = mahalanobis(rows, data);
    if (data) data->kurtosis = distances.kurtosis;
    return looks ? without_stray_rows(rows, partition, std::move(distances)) : std::nullopt;
}

/// Measures the rows again in float64, if the smallest variance is near the rounding of products in float32.
void refine(const SharedRows& rows, const NetworkOptions& options, std::optional<SplitData>& data) {
    constexpr double kMargin = kClearOfError / 4;  // since this is the largest of the columns' errors, and no average
    if (first_precision(rows) == Dtype::f64 || rows.is_wide()) return;
    const bool is_coarse =
        data && data->active_columns() > 0 &&
        data->training().spectrum(0).eigenvalues[data->most_dimensions() - 1] < kMargin * data->product_error;
    if (rows.broadcast(std::array{is_coarse ? 1.0 : 0.0}).front() == 0) return;
    const backend::Partition partition(count_parts(rows.rows(), options.split), options.seed);
    Measured measured = measure_parts(rows, partition, backend::Order::pairs, Dtype::f64, home_for(rows));
    if (!data) return;
    const double kurtosis = data->kurtosis;
    const std::vector<Index> rare = data->screening.rare_columns;
    data.emplace(rows.backend(), rows.share(), partition, rows.dtype(), std::move(measured), rare).kurtosis = kurtosis;
}

/// The places among all the ranks' rows of those that have weight, and are not kept.
std::vector<Index> pool_far_rows(const SharedRows& all, const std::vector<bool>& kept) {
    std::vector<double> far;
    for (Index row = 0; row < std::ssize(kept); ++row) {
        if (!kept[row] && (!all.is_weighted() || all.weights()[row] > 0))
            far.push_back(static_cast<double>(all.rows_before() + row));
    }
    far = all.pool(far);
    return {far.begin(), far.end()};
}

}  // namespace

Screened screen(const SharedRows& all, const NetworkOptions& options, Dependence dependence) {
    constexpr int kMostRounds = 4;  // far rows can hide less far ones
    if (all.is_wide()) check_may_be_held(all.share());
    // Wide rows stand in for their moments, and take less room. Sparse ones may do so where those would fit.
    constexpr Index kFewValues = Index{1} << 25;
    if (all.nonzeros() && all.rows() > kFewValues / all.columns()) check_gram_fits(all.backend(), all.columns(), true);
    SharedRows held = all;
    held.hold();
    Screened result{held, {}};
    std::vector<bool> kept(all.share().rows(), true);
    if (std::optional<RowSubset> weighed = held.rows_with_weight()) {
        kept = weighed->kept;
        result.rows = held.subset(std::move(*weighed));
    }
    for (int round = 1; const auto near = measure_or_reject(result.rows, options, round < kMostRounds, result.data);
         ++round) {
        auto verdict = near->kept.begin();
        for (auto&& stays : kept) stays = stays && *verdict++;
        result.rows = held.subset({kept});
        result.rows.hold();
    }

    refine(result.rows, options, result.data);

    std::vector<Index> far = result.rows.rows() < all.rows() ? pool_far_rows(all, kept) : std::vector<Index>();
    if (result.data) {
        result.data->may_be_held = all.may_be_held();
        result.data->screening.outlier_rows = std::move(far);
        if (dependence == Dependence::wanted) find_dependence(*result.data);
    }
    return result;
}

}  // namespace lowdim::methods
