// A fit's components are nested, so one trial fit serves every size. Sizes are tried on a ladder, and then by
// bisection.
#include <bit>
#include <map>
#include <numeric>

#include "methods/score/sample.hpp"

namespace lowdim {
namespace methods {
namespace {

/// Fits so many components to the rows that are marked.
using TrialFit = std::function<Model(const Samples& rows, const std::vector<bool>& marks, Index components)>;

/// A fit to few rows keeps those rows' distances better than fresh ones'. Holding many of them out offsets that.
std::vector<Index> held_out_rows(const Samples& samples, const ScoreOptions& options) {
    return draw_queries(samples, options, 2 * kUsualSample, samples.rows() * 2 / 5);
}

class RecallCurve {
public:
    RecallCurve(const Device& device, const Samples& samples, const ScoreOptions& options, TrialFit fit)
        : device_(device),
          data_(on_host(backend_of(device), samples)),
          options_(options),
          fit_(std::move(fit)),
          queries_(held_out_rows(samples, options)) {}

    Metric metric() const { return options_.metric.value_or(Metric::euclidean); }
    Index held_out() const { return std::ssize(queries_); }
    Index largest_size() const { return std::min(data_.columns(), data_.rows() - held_out()); }
    const std::map<Index, SampleMean>& known() const { return known_; }

    double at(Index size) {
        if (size > Samples(scores_).columns()) fit_at_least(size);
        const Samples scores = Samples(scores_).slice_columns(0, size);
        Matrix<double> ties = distances_->ties_of(
            neighbors_among(backend_of(device_), scores, metric(), queries_, options_.n_neighbors, options_.progress));
        std::vector<double> recalls;
        for (Index query = 0; query < ties.rows(); ++query) {
            // For the recall, counts may stop at the true neighbours.
            const std::span least = least_keys_.row(query);
            for (double& limit : ties.row(query))
                limit = static_cast<double>(std::ranges::lower_bound(least, limit) - least.begin());
            recalls.push_back(judge(ties.row(query)).recall);
        }
        return (known_[size] = sample_mean(recalls, HUGE_VAL)).value;
    }

private:
    /// Narrow data gives all its components for the price of a few.
    void fit_at_least(Index size) {
        const Index components =
            data_.columns() <= 2048 ? largest_size() : std::min(std::max<Index>(256, 2 * size), largest_size());
        std::vector marks(data_.rows(), true);
        for (const Index query : queries_) marks[query] = false;
        const Model model = fit_(marked_rows(backend_of(device_), data_, marks), marks, components);
        scores_ = {};
        scores_ = scores_on_host(device_, model, data_, options_.progress);
        if (distances_) return;
        distances_ = std::make_unique<TrueDistances>(backend_of(device_), data_, scaling_of(model), metric(), queries_,
                                                     options_.progress);
        least_keys_ = distances_->least_keys(options_.n_neighbors);
    }

    const Device& device_;
    Samples data_;
    const ScoreOptions& options_;
    TrialFit fit_;
    std::vector<Index> queries_;  ///< which the fit does not see
    AnyMatrix scores_;
    std::unique_ptr<TrueDistances> distances_;
    Matrix<double> least_keys_;
    std::map<Index, SampleMean> known_;
};

/// 1, 2, 3, 4, 6, 8, 12 and so on.
Index next_rung(Index size) {
    const auto power = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(size)));
    return size == power && size > 1 ? size + size / 2 : 2 * power;
}

/// `advice` is for data of which the fit loses neighbours at any size.
SizeChoice fewest_components(const Device& device, const Samples& samples, double wanted, const ScoreOptions& options,
                             const std::string& advice, TrialFit fit) {
    constexpr Index kFewestRows = 150;
    check_scorable(backend_of(device), samples, options);
    if (samples.rows() < kFewestRows)
        refuse<DataError>("recall", "needs {} rows to hold some out, but the data has {}", kFewestRows, samples.rows());

    RecallCurve curve(device, samples, options, std::move(fit));
    Index too_few = 0;
    std::optional<Index> enough;
    for (Index size = 1;; size = std::min(next_rung(size), curve.largest_size())) {
        const double recall = curve.at(size);
        if (!enough && recall < wanted) too_few = size;
        if (!enough && recall >= wanted) enough = size;
        const bool has_shown_enough = enough && (recall >= 0.99 || samples.columns() > 2048);
        if (size == curve.largest_size() || has_shown_enough) break;
    }
    if (!enough) {
        const auto [size, best] =
            *std::ranges::max_element(curve.known(), {}, [](const auto& entry) { return entry.second.value; });
        refuse<DataError>("recall", "is {}, but held-out rows reach only {:.3f}, with {}{}", wanted, best.value,
                          counted(size, "component"), advice.empty() ? "" : ": " + advice);
    }

    SizeChoice choice{{}, {}, wanted, options.n_neighbors, curve.held_out(), curve.metric()};
    for (const auto& [size, recall] : curve.known()) choice.tried.push_back({size, recall});
    for (Index upper = *enough; too_few + 1 < upper; enough = upper) {
        const Index middle = std::midpoint(too_few, upper);
        (curve.at(middle) >= wanted ? upper : too_few) = middle;
    }
    choice.chosen = {*enough, curve.known().at(*enough)};
    const auto place = std::ranges::lower_bound(choice.tried, *enough, {}, &SizeChoice::Size::components);
    if (place->components != *enough) choice.tried.insert(place, choice.chosen);
    if (!advice.empty()) choice.warnings.push_back(advice);
    return choice;
}

}  // namespace
}  // namespace methods

void check_recall(double recall, const PcaOptions& fit) {
    require(recall > 0 && recall <= 1, "recall", recall, "above 0 and at most 1");
    if (fit.rotate != Rotation::none)
        refuse("recall", "needs components in the order of their variances, and so no `rotate`");
    if (fit.missing == Missing::fit)
        refuse("recall", "needs whole rows, and so not `missing=fit`: fill the gaps first");
}

SizeChoice choose_size(const Device& device, const Samples& samples, const PcaOptions& fit, double recall,
                       const ScoreOptions& options) {
    check_recall(recall, fit);
    const Metric metric = options.metric.value_or(Metric::euclidean);
    std::string advice;
    if (fit.whiten) advice = "`whiten` changes distances, and so loses neighbours";
    if (metric != Metric::euclidean && !fit.standardize)
        advice = fmt::format("PCA centres the rows, which changes their {}s: for this `metric`, the method is svd",
                             describe_metric(metric));
    std::ignore =
        methods::SharedRows(Group::alone(), backend_of(device), samples, {}).weighted(fit.weights);  // for its checks
    return methods::fewest_components(device, samples, recall, options, advice,
                                      [&](const Samples& rows, const std::vector<bool>& marks, Index components) {
                                          std::vector<double> weights;
                                          for (std::size_t i = 0; i < fit.weights.size(); ++i) {
                                              if (marks[i]) weights.push_back(fit.weights[i]);
                                          }
                                          PcaOptions trial = fit;
                                          trial.keep = components;
                                          trial.weights = weights;
                                          trial.solver = PcaSolver::automatic;
                                          trial.limits = false;
                                          return fit_pca(device, rows, trial);
                                      });
}

SizeChoice choose_size(const Device& device, const Samples& samples, const SvdOptions& fit, double recall,
                       const ScoreOptions& options) {
    check_recall(recall);
    return methods::fewest_components(device, samples, recall, options, "",
                                      [&](const Samples& rows, const std::vector<bool>&, Index components) {
                                          SvdOptions trial = fit;
                                          trial.keep = components;
                                          trial.solver = PcaSolver::automatic;
                                          return fit_svd(device, rows, trial);
                                      });
}

}  // namespace lowdim
