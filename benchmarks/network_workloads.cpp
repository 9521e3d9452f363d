#include <cmath>
#include <numeric>

#include "checks/bare.hpp"
#include "checks/reference.hpp"
#include "workload.hpp"

namespace bench {
namespace {

/// The z-scaled training rows of the default split, and the best that a network can do on them.
class Training {
public:
    explicit Training(const Data& data)
        : rows_(std::visit([](const auto& x) { return pick(x); }, data.view())),
          z_(view_of(rows_), true),
          eigenvalues_(z_.eigenvalues()) {}

    const Centred& z() const { return z_; }

    Index count_above(double share) const {
        const double least = share * std::reduce(eigenvalues_.begin(), eigenvalues_.end());
        return std::ranges::count_if(eigenvalues_, [&](double value) { return value > least; });
    }

    /// As `subspace_error`, or that of the training MSE as a share of the whole variance.
    double error_of(const Network& network, Index nodes, std::span<const double> eigenvalues = {}) const {
        nodes = std::min(nodes, std::ssize(eigenvalues_));
        const double total = std::reduce(eigenvalues_.begin(), eigenvalues_.end());
        const double least_mse = std::reduce(eigenvalues_.begin() + nodes, eigenvalues_.end());
        return worse(subspace_error(z_, eigenvalues_, nodes, network.decoder(), eigenvalues),
                     (network.growth().train_mse.back() - least_mse) / total);
    }

private:
    template <Real T>
    static AnyMatrix pick(MatrixView<const T> x) {
        const std::vector<Part> parts = assign_parts(x.rows);
        Matrix<T> training(std::ranges::count(parts, Part::training), x.columns);
        for (Index from = 0, to = 0; from < x.rows; ++from) {
            if (parts[from] == Part::training) std::ranges::copy(x.row(from), &training(to++, 0));
        }
        return training;
    }

    AnyMatrix rows_;
    Centred z_;
    std::vector<double> eigenvalues_;
};

Run grow(const std::shared_ptr<const Training>& training, NetworkOptions options, Index nodes) {
    options.min_gain = 0;
    options.max_nodes = nodes;
    return checked_run(
        [=](const Device& device, const HostView& x) { return fit_network(device, samples_of(x), options); },
        [=](const Device&, const Network& network) { return training->error_of(network, nodes); });
}

/// A node stops at a residual of 1e-5, which where eigenvalues crowd leaves more than rounding.
double conjugate_tolerance(const Data& data) { return std::max(promised_tolerance(data), 1e-6); }

}  // namespace

Workload conjugate(const Data& data, Index count) {
    const auto training = std::make_shared<const Training>(data);
    Workload workload{conjugate_tolerance(data), grow(training, {}, count)};
    if (data.columns() <= data.rows())
        workload.bare = [r = share(training->z().second_moments())] { bare::syevd(*r, true); };
    return workload;
}

/// The default rate suits 80,000 training rows. With fewer, it rises as far as is stable, so that an epoch goes as far.
Workload sgd(const Data& data, Index count) {
    const Index rows = count_parts(data.rows()).training;
    const Index batch = std::min(rows, default_batch_size(data.columns()));
    const double rate = std::min(NetworkOptions().learning_rate * std::max(1.0, 80'000 / static_cast<double>(rows)),
                                 0.75 / static_cast<double>(batch * data.columns()));
    constexpr double kLossSettled = 1e-2;  // it stops on the loss, before close eigenvalues are told apart
    return {kLossSettled,
            grow(std::make_shared<const Training>(data), {.optimizer = Optimizer::sgd, .learning_rate = rate}, count)};
}

Workload pipeline(const Data& data, Index /*count*/) {
    const auto training = std::make_shared<const Training>(data);
    // Data that is large enough to show its rank must be found to have it. A node that holds 0.3% is sure to be kept.
    const bool shows_rank = data.rank && data.columns() >= 20 && data.rows() >= 10 * data.columns();
    const auto error_of = [=, rank = data.rank](const Device&, const Analysis& analysis) {
        const Dimension& found = analysis.dimension;
        if (shows_rank &&
            (found.spectrum != rank || found.network > rank || found.network < training->count_above(0.003)))
            return HUGE_VAL;
        return training->error_of(analysis.network, found.network, analysis.spectrum.eigenvalues);
    };
    return {
        conjugate_tolerance(data),
        checked_run([](const Device& device, const HostView& x) { return analyze(device, samples_of(x)); }, error_of)};
}

}  // namespace bench
