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

/// The scores in float64.
Matrix<double> scores_of(const Pca& model, const HostView& x) {
    Matrix<double> z = converted<double>(x);
    for (Index i = 0; i < z.rows(); ++i) {
        for (Index j = 0; j < z.columns(); ++j) z(i, j) = (z(i, j) - model.mean()[j]) / model.scale()[j];
    }
    Matrix<double> scores(z.rows(), model.n_components());
    bare::multiply<double>(z, false, model.components(), true, scores);
    return scores;
}

/// Rows in a GPU's memory are queued, with one wait for all the calls.
template <Real T>
AnyMatrix serve(const Pca& model, const Device& device, MatrixView<const T> x, Index calls) {
    const bool resident = x.memory == Memory::device;
    Matrix<T> scores =
        resident ? device.allocate<T>(x.rows, model.n_components()) : Matrix<T>(x.rows, model.n_components());
    for (Index call = 0; call < calls; ++call)
        resident ? model.transform_async(device, x, scores.view()) : model.transform(device, x, scores.view());
    device.wait();
    return scores;
}

template <Real T>
std::function<void()> bare_products(const Pca& model, MatrixView<const T> x, Index calls) {
    return [=, weights = share(converted<T>(model.components()))] {
        Matrix<T> scores(x.rows, weights->rows());
        for (Index call = 0; call < calls; ++call) bare::multiply<T>(x, false, *weights, true, scores);
    };
}

}  // namespace

Workload scaled_pca(const Data& data, Index count) {
    return beside_bare_calls(data, {.keep = count, .standardize = true});
}
Workload pca_for_variance(const Data& data, Index /*count*/) {
    return beside_bare_calls(data, {.keep = Variance{0.95}});
}
Workload pca_beside_bare_calls(const Data& data, Index count) { return beside_bare_calls(data, {.keep = count}); }

Workload pca_of_bytes(const Data& data, Index /*count*/) {
    const auto bytes = share(Bytes(data));
    Workload workload = pca(bytes->levels, {.keep = Variance{0.95}},
                            [bytes](const Device& device, const HostView& x, const PcaOptions& options) {
                                return fit_pca(device, Bytes::in(x, bytes->levels.columns()), options);
                            });
    workload.input = bytes->packed;
    return workload;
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

/// The served rows are too few for a fit, so the model is of generated ones. A run has a call for each column, or fewer
/// if that would pass 2·10⁹ multiplications.
Workload serving(const Data& data, Index count) {
    const Data training = make_data({Source::factors, 4 * count, data.columns(), data.dtype()});
    const Pca model = fit_pca(Device::cpu(), training.values, {.keep = count, .standardize = true});
    const Index calls = std::clamp<Index>(2'000'000'000 / (data.rows() * data.columns() * count), 1, data.columns());
    const auto compute = [=](const Device& device, const HostView& x) {
        return std::visit([&](const auto& typed) { return serve(model, device, typed, calls); }, x);
    };
    const auto error_of = [expected = share(scores_of(model, data.view()))](const Device& device,
                                                                            const AnyMatrix& scores) {
        return relative_difference(converted<double>(view_of(download(device, view_of(scores)))), *expected);
    };
    return {.tolerance = promised_tolerance(data),
            .run = checked_run(compute, error_of),
            .bare = std::visit([&](const auto& x) { return bare_products(model, x, calls); }, data.view()),
            .calls = calls};
}

}  // namespace bench
