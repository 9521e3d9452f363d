#include "methods/pca/count.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "lowdim/spectrum.hpp"
#include "methods/checks.hpp"

namespace lowdim::methods::pca {
namespace {

/// The k with the most evidence, by Laplace's approximation: equation 30 of Minka, "Automatic choice of dimensionality
/// for PCA" (2000). Sums are carried from each k to the next, so it takes columns² steps and not columns³.
///
/// The approximation has no value for equal eigenvalues. So a tied pair adds nothing, and no k parts one.
Index most_likely_count(std::span<const double> values, Index rows) {
    constexpr double kTie = 1e-5;  // far more than rounding, and far less than any sample can tell apart
    const Index size = std::ssize(values);
    const auto n = static_cast<double>(rows);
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
    if (std::holds_alternative<std::monostate>(keep)) return std::min(columns.rows, columns.size());

    const Index rank = std::ssize(axes.values);
    if (rank == 0) return 1;
    if (!counts_by_rank(keep))
        return components_for_variance(axes.values, std::get<Variance>(keep).share, columns.dtype);
    if (std::holds_alternative<Variance>(keep) || rank < columns.size()) return rank;
    return most_likely_count(axes.values, columns.rows);
}

}  // namespace lowdim::methods::pca
