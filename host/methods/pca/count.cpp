#include "methods/pca/count.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "lowdim/spectrum.hpp"
#include "methods/dimension/factors.hpp"
#include "methods/dimension/repeats.hpp"
#include "methods/pca/state.hpp"

namespace lowdim::methods::pca {
namespace {

/// The k with the most evidence, by Laplace's approximation: equation 30 of Minka, "Automatic choice of dimensionality
/// for PCA" (2000). Sums are carried from each k to the next, so it takes columns² steps and not columns³.
///
/// The approximation has no value for equal eigenvalues. So a tied pair adds nothing, and no k parts one.
Index count_by_evidence(std::span<const double> values, double n) {
    constexpr double kTie = 1e-5;  // far more than rounding, and far less than any sample can tell apart
    const Index size = std::ssize(values);
    const auto tied = [&](Index i, Index j) { return values[i] - values[j] <= kTie * values[i]; };

    Index best = 1;
    double best_evidence = -std::numeric_limits<double>::infinity();
    double prior = 0;
    double kept_logs = 0;
    double pair_logs = 0;  // the terms of the Hessian's determinant that do not hold the noise variance
    for (Index k = 1; k < size; ++k) {
        const Index newest = k - 1;
        const auto left = static_cast<double>(size - k);
        int sign = 0;
        prior += lgamma_r((left + 1) / 2, &sign) - (left + 1) / 2 * std::log(std::numbers::pi) - std::numbers::ln2;
        kept_logs += std::log(values[newest]);
        for (Index j = 0; j < size; ++j) {
            if (j < newest && !tied(j, newest)) pair_logs += std::log(1 / values[newest] - 1 / values[j]);
            if (j > newest && !tied(newest, j)) pair_logs += std::log(n * (values[newest] - values[j]));
        }
        if (tied(newest, k)) continue;

        const double noise = std::reduce(values.begin() + k, values.end()) / left;
        double hessian = pair_logs;
        for (Index i = 0; i < k; ++i) hessian += left * std::log(1 / noise - 1 / values[i]);
        const auto kept = static_cast<double>(k);
        const double angles = kept * (left + (kept - 1) / 2);
        const double evidence = prior - n / 2 * (kept_logs + left * std::log(noise)) +
                                (angles + kept) / 2 * std::log(2 * std::numbers::pi) -
                                (hessian + kept * std::log(n)) / 2;
        if (evidence > best_evidence) {
            best = k;
            best_evidence = evidence;
        }
    }
    return best;
}

}  // namespace

bool counts_by_rank(const Keep& keep) {
    const auto* variance = std::get_if<Variance>(&keep);
    return std::holds_alternative<Mle>(keep) || (variance != nullptr && variance->share == 1);
}

void check_count(const Keep& keep, Index rows, Index columns) {
    const Index most = std::min(rows, columns);
    if (const auto* count = std::get_if<Index>(&keep)) {
        require(*count <= most, "keep", *count, fmt::format("from 1 to {} for data of {} × {}", most, rows, columns));
    }
}

Index count_for(const Keep& keep, const Axes& axes, const Columns& columns) {
    if (const auto* count = std::get_if<Index>(&keep)) return *count;
    if (std::holds_alternative<std::monostate>(keep))
        return most_components(columns.rows, columns.effective_rows, columns.size());

    const Index rank = std::ssize(axes.values);
    if (rank == 0) return 1;
    return counts_by_rank(keep) ? rank
                                : components_for_variance(axes.values, std::get<Variance>(keep).share, columns.dtype);
}

Index most_likely_count(Backend& backend, const Axes& axes, const Columns& columns) {
    const Index rank = std::ssize(axes.values);
    if (rank == columns.size()) return count_by_evidence(axes.values, columns.effective_rows);
    if (rank == 0 || rank == columns.rows - 1 || 2 * rank < columns.most_axes) return std::max<Index>(rank, 1);

    // A copy doubles its column's noise, which would count. So the evidence is that of the other columns alone.
    Matrix<double> root = axes.vectors(rank);
    for (Index k = 0; k < rank; ++k) multiply(root.row(k), std::sqrt(axes.values[k]));
    const auto covariance = SecondMoments::from_matrix(backend, backend.multiply(backend::transposed(root), {root}));
    std::vector<double> weights;
    std::vector<double> units;
    for (Index j = 0; j < columns.size(); ++j) {
        weights.push_back(columns.deviations[j] > 0 ? 1 / columns.deviations[j] : 0);
        if (weights[j] > 0) units.push_back(columns.standard[j].prescale * columns.standard[j].gain);
    }
    const std::vector<Index> repeats = find_repeats(covariance.weighted(weights), units, columns.rows, columns.dtype);
    if (rank + std::ssize(repeats) < std::ssize(units)) return rank;
    for (Index j = 0, varying = 0; j < columns.size(); ++j) {
        if (weights[j] > 0) weights[j] = std::ranges::binary_search(repeats, varying++) ? 0 : 1;
    }
    const std::vector<double> values = covariance.weighted(weights).spectrum(0).eigenvalues;
    const Index count = values.back() > 0 ? count_by_evidence(values, columns.effective_rows) : rank;
    return can_tell_noise(count, std::ssize(values)) ? count : rank;
}

}  // namespace lowdim::methods::pca
