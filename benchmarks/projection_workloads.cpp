#include <map>

#include "checks/bare.hpp"
#include "checks/reference.hpp"
#include "workload.hpp"

namespace bench {
namespace {

/// The error's norm as a share of the right scores', on 20 of the rows. Those are products in float64 with the matrix
/// that the CPU reads out.
auto score_check(const Data& data, const RandomProjection& model) {
    constexpr Index kRows = 20;
    const auto sample_of = [rows = data.rows()](const Device& device, const HostView& x) {
        Matrix<double> sample(kRows, samples_of(x).columns());
        for (Index i = 0; i < kRows; ++i) {
            const AnyMatrix row = download(device, slice_rows(x, i * (rows - 1) / (kRows - 1), 1));
            std::ranges::copy(converted<double>(view_of(row)).row(0), &sample(i, 0));
        }
        return sample;
    };
    Matrix<double> right(kRows, model.n_components());
    bare::multiply<double>(sample_of(Device::cpu(), data.view()), false, model.components(Device::cpu()), true, right);

    return [=, expected = share(std::move(right))](const Device& device, const AnyMatrix& scores) {
        return relative_difference(sample_of(device, view_of(scores)), *expected);
    };
}

Workload projection(const Data& data, Index count, decltype(fit_sparse)* fit) {
    const auto compute = [=](const Device& device, const HostView& x) {
        return transform(fit(device, samples_of(x), {.keep = count}), device, x);
    };
    return {promised_tolerance(data),
            checked_run(compute, score_check(data, fit(Device::cpu(), data.values, {.keep = count})))};
}

template <Real T>
std::function<void()> bare_product(MatrixView<const T> x, Index count) {
    Matrix<T> stored(count, x.columns);
    std::fill_n(stored.data(), count * x.columns, T{0.1F});
    return [x, right = share(std::move(stored))] {
        Matrix<T> out(x.rows, right->rows());
        bare::multiply<T>(x, false, *right, true, out);
    };
}

}  // namespace

Workload sparse(const Data& data, Index count) { return projection(data, count, fit_sparse); }
Workload hadamard(const Data& data, Index count) { return projection(data, count, fit_hadamard); }

Workload gaussian(const Data& data, Index count) {
    Workload workload = projection(data, count, fit_gaussian);
    workload.bare = std::visit([&](const auto& x) { return bare_product(x, count); }, data.view());
    return workload;
}

/// Each device stores the matrix in its first call.
Workload gaussian_stored(const Data& data, Index count) {
    const RandomProjection model = fit_gaussian(Device::cpu(), data.values, {.keep = count});
    const auto compute = [model, stored = std::make_shared<std::map<std::string, RandomProjection>>()](
                             const Device& device, const HostView& x) {
        const std::string& id = device.info().id;
        if (!stored->contains(id)) stored->emplace(id, model.materialized(device, samples_of(x).dtype()));
        return transform(stored->at(id), device, x);
    };
    return {promised_tolerance(data), checked_run(compute, score_check(data, model))};
}

}  // namespace bench
