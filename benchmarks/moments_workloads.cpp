#include <cmath>

#include "checks/bare.hpp"
#include "checks/reference.hpp"
#include "workload.hpp"

namespace bench {

Workload zscale(const Data& data, Index /*count*/) {
    return {promised_tolerance(data),
            checked_run([](const Device& device,
                           const HostView& x) { return transform(fit_zscale(device, samples_of(x)), device, x); },
                        [z = share(Centred(data.view(), true))](const Device& device, const AnyMatrix& result) {
                            return z->error_of(view_of(download(device, view_of(result))));
                        })};
}

Workload covariance(const Data& data, Index /*count*/) {
    const auto expected = share(Centred(data.view(), true).second_moments());
    return {promised_tolerance(data),
            checked_run([](const Device& device,
                           const HostView& x) { return compute_moments(device, samples_of(x)).correlation(); },
                        [=](const Device&, const Matrix<double>& r) { return largest_difference(r, *expected); }),
            [&data] { bare::cross_products(data.view()); }};
}

Workload covariance_of_bytes(const Data& data, Index /*count*/) {
    const Bytes bytes(data);
    const auto compute = [columns = data.columns()](const Device& device, const HostView& x) {
        return compute_moments(device, Bytes::in(x, columns)).correlation();
    };
    const auto error_of = [expected = share(Centred(bytes.levels.view(), true).second_moments())](
                              const Device&, const Matrix<double>& r) { return largest_difference(r, *expected); };
    constexpr double kFewValues = 1e-5;  // the promise for columns of few distinct values
    return {.tolerance = kFewValues, .run = checked_run(compute, error_of), .input = bytes.packed};
}

Workload eigensolver(const Data& data, Index count) {
    const auto z = share(Centred(data.view(), true));
    const auto input = share(AnyMatrix(z->second_moments()));
    const MatrixView<const double> r = std::get<Matrix<double>>(*input);
    return {
        .tolerance = 1e-12,
        .run = checked_run([=](const Device& device, const HostView&) { return decompose(device, r, count); },
                           [=, expected = bare::syevd(r, false).eigenvalues](const Device&, const Spectrum& result) {
                               return subspace_error(*z, expected, count, result.eigenvectors, result.eigenvalues);
                           }),
        .bare = [=] { bare::syevd(r, true); },
        .input = input,
        .only_from_host = true};
}

}  // namespace bench
