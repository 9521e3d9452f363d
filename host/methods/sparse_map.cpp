#include "methods/sparse_map.hpp"

namespace lowdim::methods {
namespace {

/// Once scaled.
double largest_deviation(const Standardization& columns) {
    double largest = columns.deviation.empty() ? 1 : 0;
    for (std::size_t j = 0; j < columns.deviation.size(); ++j)
        largest = std::max(largest, columns.deviation[j] / columns.scale[j]);
    return largest;
}

backend::Scaling scaling_of(const Standardization& all, Index columns, std::span<const Index> used) {
    if (used.empty()) return all.scaling(Direction::forward, columns);
    Standardization own;
    for (const Index j : all.mean.empty() ? std::span<const Index>() : used) {
        own.mean.push_back(all.mean[j]);
        own.mean_remainder.push_back(all.mean_remainder[j]);
        own.scale.push_back(all.scale[j]);
    }
    return own.scaling(Direction::forward, std::ssize(used) + 1);
}

/// The columns that have a weight, if those are few among many.
std::vector<Index> weighted_columns(MatrixView<const double> weights) {
    if (weights.columns < kManyColumns) return {};
    std::vector<std::uint8_t> has_weight(weights.columns);
    for (Index k = 0; k < weights.rows; ++k) {
        for (Index j = 0; j < weights.columns; ++j) has_weight[j] |= static_cast<std::uint8_t>(weights(k, j) != 0);
    }
    if (2 * std::ranges::count(has_weight, 1) > weights.columns) return {};
    std::vector<Index> used;
    for (Index j = 0; j < weights.columns; ++j) {
        if (has_weight[j] != 0) used.push_back(j);
    }
    return used;
}

}  // namespace

SparseMap::SparseMap(const Standardization& standardization, Index columns, std::span<const Index> used)
    : places_(places_of(used, used.empty() ? 0 : columns)),
      whole_(scaling_of(standardization, columns, used)),
      explicit_(whole_, backend::ExplicitColumns::kHarmlessMean * largest_deviation(standardization)) {
    // The others share one more column, whose weights are 0, so that a value that is not finite still shows.
    std::ranges::replace(places_, -1, static_cast<SparseColumn>(used.size()));
}

std::shared_ptr<const SparseMap> SparseMap::of(Backend& backend, const Standardization& standardization,
                                               const backend::Weights& weights, Dtype dtype) {
    const std::vector<Index> used = weighted_columns(weights.matrix);
    const auto made = std::make_shared<SparseMap>(standardization, weights.matrix.columns, used);
    Matrix<double> picked = zeros<double>(used.empty() ? 0 : weights.matrix.rows, std::ssize(used) + 1);
    for (Index k = 0; k < picked.rows(); ++k)
        std::ranges::transform(used, &picked(k, 0), [&](Index j) { return weights.matrix(k, j); });
    const backend::Weights own{used.empty() ? weights.matrix : picked, weights.factors};
    made->map = own.factors.empty() ? backend.prepare_for_sparse(made->scaling(), own.matrix, dtype)
                                    : backend.prepare_for_sparse(made->scaling(), own.as<double>(), dtype);
    return made;
}

Samples SparseMap::rows(Backend& backend, const Samples& given, Dtype dtype) const {
    return explicit_.rows(
        backend, places_.empty() ? given : with_columns(on_host(backend, given), places_, std::ssize(whole_)), dtype);
}

}  // namespace lowdim::methods
