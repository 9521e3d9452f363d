// Factor analysis by Lawley's iteration (1940). With Ψ the columns' noise variances, noise has eigenvalues about 1 in
// S = Ψ^-½ R Ψ^-½. The directions above the edge are taken for factors, and what they leave of each column is its new
// ψ.
#include "methods/dimension/factors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/dimension/spectrum.hpp"

namespace lowdim::methods {
namespace {

struct Factors {
    Index count = 0;
    NoiseSpectrum noise{};
};

class FactorSearch {
public:
    explicit FactorSearch(const SplitData& data)
        : data_(data), used_(support_of(data.noise)), rows_(data.training_rows()), columns_(std::ssize(used_)) {
        // The search must start from above. With few rows, chance puts some of the bounds too low.
        const double doubt = rows_ < 4 * columns_ + 20
                                 ? 3 * std::sqrt(2 / static_cast<double>(std::max<Index>(rows_ - columns_, 1)))
                                 : 0;
        // So do columns that sum to a constant, whose noises cancel.
        const double margin = data.screening.repeated_columns.empty() ? 1 + doubt : 3 + doubt;
        for (const Index j : used_) {
            noise_.push_back(std::min(data.noise[j] * margin, 1.0));
            floors_.push_back(noise_.back() * (data.noise_is_measured ? 1e-2 : 1e-3));
        }
    }

    /// The count only rises, and only past eigenvalues that the error left in Ψ cannot have lifted over the edge.
    Factors run() {
        constexpr int kMostRounds = 30;
        constexpr double kMargin = 4;
        const double settled = 0.1 * std::sqrt(2 / static_cast<double>(rows_));
        Factors found;
        for (int round = 0; round < kMostRounds; ++round) {
            const SecondMoments whitened = whiten();
            found.noise.eigenvalues = whitened.spectrum(0).eigenvalues;
            std::vector<double> changes = log_changes(whitened, found.count);
            const auto [down, up] = std::ranges::minmax(changes);
            const double unsure = std::max(-down, up) < settled ? 0 : kMargin;
            const Index sure = count_above_edge(found, round == 0 ? 1 : 1 + unsure * std::max(up, 0.0));
            const bool grew = sure > std::exchange(found.count, sure);
            if (grew) changes = log_changes(whitened, sure);
            for (Index j = 0; j < columns_; ++j) noise_[j] *= std::exp(changes[j]);

            if (sure > 0 && !can_tell_noise(sure - 1, columns_)) break;
            if (!grew && count_above_edge(found, 1 / (1 + unsure * std::max(-down, 0.0))) == sure) break;
            if (round >= kRoundsIfFading && fades(found)) break;
        }
        found.noise.edge = threshold(found.noise.eigenvalues, std::min(found.count, most()));
        found.noise.share = std::reduce(noise_.begin(), noise_.end()) / static_cast<double>(columns_);
        return found;
    }

    /// The directions that hold more than one column's variance (Kaiser, 1960).
    Index strong() const {
        return std::ranges::count_if(data_.training().spectrum(0).eigenvalues, [](double value) { return value > 1; });
    }

    /// Whether many of the factors are weak, and the last is hardly above what follows it.
    bool fades(const Factors& found) const {
        const std::vector<double>& values = found.noise.eigenvalues;
        return found.count - strong() > std::max<Index>(3, found.count / 3) &&
               values[found.count - 1] < 1.5 * values[found.count];
    }

private:
    static constexpr double kMostKurtosis = 16;  // more comes from the factors' tails, and not the noise's
    static constexpr int kRoundsIfFading = 2;    // more would only raise a count that is not the answer

    Index most() const { return std::min(columns_, rows_ - 1) - 1; }

    SecondMoments whiten() const {
        std::vector<double> weights(data_.noise.size());
        for (Index j = 0; j < columns_; ++j) weights[used_[j]] = 1 / std::sqrt(noise_[j]);
        return data_.training().weighted(weights);
    }

    double threshold(std::span<const double> values, Index k) const {
        const double left = std::reduce(values.begin() + k, values.end());
        const double level = left / static_cast<double>(columns_ - k) * inflation(k);
        const double normal = std::sqrt(noise_edge(rows_, columns_, k));
        const double root =
            normal + std::max(normal - 1, 0.0) * (std::sqrt(std::clamp(data_.kurtosis, 1.0, kMostKurtosis)) - 1);
        return root * root * std::max(level, 1.0) + resolution(data_.dtype) * values.front();
    }

    Index count_above_edge(const Factors& found, double factor) const {
        const std::vector<double>& values = found.noise.eigenvalues;
        Index k = found.count;
        while (k < most() && values[k] > factor * threshold(values, k)) ++k;
        return k;
    }

    /// What makes up for the degrees of freedom that the mean and k factors take.
    double inflation(Index k) const { return static_cast<double>(rows_) / static_cast<double>(rows_ - 1 - k); }

    /// Columns that sum to a constant have next to no noise in one direction, even after one of them is set aside. Such
    /// directions are taken out as the factors are.
    Index count_hollow(std::span<const double> values, Index k) const {
        const double usual = values[(k + columns_ - 1) / 2];
        const Index low = std::ranges::count_if(values, [&](double value) { return value < usual / 3; });
        return std::min(low, std::ssize(data_.screening.repeated_columns));
    }

    /// The logarithm of the factor by which k factors would change each ψ.
    std::vector<double> log_changes(const SecondMoments& whitened, Index k) const {
        const Index hollow = count_hollow(whitened.spectrum(0).eigenvalues, k);
        const auto [values, vectors] = whitened.spectrum(hollow > 0 ? columns_ : k);
        std::vector<double> left = whitened.diagonal();
        std::vector<double> room(columns_, 1);
        for (Index i = 0; i < vectors.rows(); ++i) {
            if (i >= k && i < columns_ - hollow) continue;
            for (Index j = 0; j < columns_; ++j) {
                left[j] -= values[i] * vectors(i, j) * vectors(i, j);
                room[j] -= vectors(i, j) * vectors(i, j);
            }
        }
        for (Index j = 0; j < columns_; ++j) {
            const double next = noise_[j] * left[j] / std::max(room[j], 1e-9) * inflation(k);
            left[j] = std::log(std::clamp(next, floors_[j], 1.0) / noise_[j]);
        }
        return left;
    }

    const SplitData& data_;
    std::vector<Index> used_;
    Index rows_;
    Index columns_;
    std::vector<double> noise_;
    std::vector<double> floors_;  ///< without them, a ψ can run to 0
};

/// The clear gap among the columns that are used, if there is one. A drop right after the `factors` is one however
/// little they hold.
std::optional<Index> find_gap(const SplitData& data, Index factors) {
    std::vector<double> used = data.active();
    for (const Index j : data.screening.repeated_columns) used[j] = 0;
    std::vector<double> values = used == data.active() ? data.training().spectrum(0).eigenvalues
                                                       : data.training().weighted(used).spectrum(0).eigenvalues;
    values.resize(support_of(used).size());
    const auto [dimension, clear] = estimate_dimension(values, data.training_rows(), data.dtype);
    if (clear && dimension >= factors) return dimension;
    const bool drops = factors > 0 && is_clear_drop(values[factors - 1], values[factors], factors, data.training_rows(),
                                                    std::ssize(values));
    return drops ? std::optional(factors) : std::nullopt;
}

}  // namespace

double noise_edge(Index rows, Index columns, Index k) {
    constexpr double kTracyWidom = 3.27;  // its 99.9% point
    const double a = std::sqrt(static_cast<double>(rows - 1 - k) - 0.5);
    const double b = std::sqrt(static_cast<double>(columns - k) - 0.5);
    return (a + b) * (a + b + kTracyWidom * std::cbrt(1 / a + 1 / b)) / static_cast<double>(rows);
}

LinearCount count_linear(const SplitData& data) {
    const Stage stage(data.backend, "factors");
    const Index columns = std::ssize(support_of(data.noise));
    const Index independent = std::ssize(data.screening.independent_columns);
    if (columns == 0) return {};

    FactorSearch search(data);
    const Factors factors = search.run();
    const Index k = factors.count;
    const Index most = std::min(columns, data.partition.rows() - 1);
    LinearCount count{.spectrum = k, .keep = k == 0 ? most : std::min(k + independent, most), .noise = factors.noise};
    if (k > 0)
        count.noise.share =
            std::max(count.noise.share - static_cast<double>(independent) / static_cast<double>(columns), 0.0);
    const bool told = k == 0 || can_tell_noise(std::max<Index>(k, 2), columns - independent);

    // Where factors do not explain the other columns, a "repeat" is more likely the sign of a low rank.
    const bool is_low_rank =
        !told && can_tell_noise(2, columns - independent) && !data.screening.repeated_columns.empty();
    if (const std::optional<Index> gap = is_low_rank ? columns : find_gap(data, k)) {
        const Index keep = std::max(*gap, std::min(k + independent, most));
        return {*gap, SpectrumRule::gap, keep, {*gap, keep}, count.noise};
    }

    count.range = {k, count.keep};
    if (search.fades(factors)) {
        count.rule = SpectrumRule::fading;
        count.range[0] = search.strong();
    } else if (!told) {
        constexpr double kSafeShare = 0.9;
        count.rule = SpectrumRule::few_columns;
        count.keep = std::max(count.keep, components_for_variance(data.training().spectrum(0).eigenvalues, kSafeShare));
        count.range[1] = most;
    }
    return count;
}

}  // namespace lowdim::methods
