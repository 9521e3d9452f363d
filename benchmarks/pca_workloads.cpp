#include <cmath>
#include <numeric>

#include "checks/bare.hpp"
#include "checks/reference.hpp"
#include "workload.hpp"

namespace bench {
namespace {

/// The fewest components that hold more than this share.
Index count_for(const std::vector<double>& eigenvalues, double share) {
    std::vector<double> held(eigenvalues.size());
    std::partial_sum(eigenvalues.begin(), eigenvalues.end(), held.begin());
    return std::ranges::upper_bound(held, share * held.back()) - held.begin() + 1;
}

using Fit = std::function<Pca(const Device&, const HostView&, const PcaOptions&)>;

Pca fit_at_once(const Device& device, const HostView& x, const PcaOptions& options) {
    return fit_pca(device, samples_of(x), options);
}

Pca fit_in_batches(const Device& device, const HostView& x, const PcaOptions& options) {
    constexpr Index kBatches = 100;
    const Index rows = samples_of(x).rows();
    IncrementalPca accumulator(device, options);
    for (Index batch = 1; batch <= kBatches; ++batch) {
        accumulator.partial_fit(
            samples_of(slice_rows(x, accumulator.rows(), batch * rows / kBatches - accumulator.rows())));
    }
    return accumulator.fit();
}

Workload pca(const Data& data, const PcaOptions& options, const Fit& fit = fit_at_once) {
    const auto z = share(Centred(data.view(), options.standardize));
    const Index* asked = std::get_if<Index>(&options.keep);
    const std::vector<double> eigenvalues =
        z->eigenvalues(asked != nullptr && *asked <= data.rank ? data.rank : std::nullopt);
    const Index count = asked != nullptr ? *asked : count_for(eigenvalues, std::get<Variance>(options.keep).share);

    const auto error_of = [=](const Device&, const Pca& model) {
        std::vector<double> variances;
        for (const double value : model.singular_values())
            variances.push_back(value * value / static_cast<double>(model.rows()));
        return model.n_components() == count ? subspace_error(*z, eigenvalues, count, model.components(), variances)
                                             : HUGE_VAL;
    };
    return {promised_tolerance(data),
            checked_run([=](const Device& device, const HostView& x) { return fit(device, x, options); }, error_of)};
}

Workload beside_bare_calls(const Data& data, const PcaOptions& options) {
    Workload workload = pca(data, options);
    if (data.columns() > data.rows()) return workload;
    workload.bare = [&data, r = share(Centred(data.view(), options.standardize).second_moments())] {
        bare::cross_products(data.view());
        bare::syevd(*r, true);
    };
    return workload;
}

}  // namespace

Workload scaled_pca(const Data& data, Index count) {
    return beside_bare_calls(data, {.keep = count, .standardize = true});
}
Workload pca_for_variance(const Data& data, Index /*count*/) {
    return beside_bare_calls(data, {.keep = Variance{0.95}});
}
Workload pca_for_count(const Data& data, Index count) { return pca(data, {.keep = count}); }
Workload pca_by_covariance(const Data& data, Index count) {
    return pca(data, {.keep = count, .solver = PcaSolver::covariance});
}
Workload pca_by_svd(const Data& data, Index count) { return pca(data, {.keep = count, .solver = PcaSolver::svd}); }
Workload pca_incremental(const Data& data, Index count) { return pca(data, {.keep = count}, fit_in_batches); }

Workload pca_randomized(const Data& data, Index count) {
    Workload workload = pca(data, {.keep = count, .solver = PcaSolver::randomized});
    if (data.from_user) workload.tolerance = 1e-4;  // the square of the residual at which it may settle
    return workload;
}

}  // namespace bench
