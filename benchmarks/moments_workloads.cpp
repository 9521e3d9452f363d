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

/// The data is rounded to 256 levels. Its bytes travel four to a float, since a `Matrix` holds only those.
Workload covariance_of_bytes(const Data& data, Index /*count*/) {
    const Index columns = data.columns();
    Matrix<double> levels = converted<double>(data.view());
    const auto [least, most] = std::ranges::minmax(std::span(levels.data(), data.rows() * columns));
    Matrix<float> packed(data.rows(), (columns + 3) / 4);
    std::ranges::fill(std::span(packed.data(), packed.rows() * packed.columns()), 0.0F);
    for (Index i = 0; i < data.rows(); ++i) {
        for (Index j = 0; j < columns; ++j) {
            levels(i, j) = std::round(255 * (levels(i, j) - least) / (most - least));
            std::as_writable_bytes(packed.row(i))[j] = static_cast<std::byte>(static_cast<int>(levels(i, j)));
        }
    }
    const auto compute = [=](const Device& device, const HostView& x) {
        const auto words = std::get<MatrixView<const float>>(x);
        const Samples bytes(words.data, Element::u8, words.rows, columns, 4 * words.stride, words.memory);
        return compute_moments(device, bytes).correlation();
    };
    const auto error_of = [expected = share(Centred(std::as_const(levels).view(), true).second_moments())](
                              const Device&, const Matrix<double>& r) { return largest_difference(r, *expected); };
    constexpr double kFewValues = 1e-5;  // the promise for columns of few distinct values
    return {
        .tolerance = kFewValues, .run = checked_run(compute, error_of), .input = share(AnyMatrix(std::move(packed)))};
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
