#include "projection_workloads.hpp"

#include <cmath>

#include "bare.hpp"
#include "reference.hpp"
#include "runs.hpp"

namespace bench {
namespace {

/// The error's norm as a share of the right scores', on a sample of the rows. Those are products in float64 with the
/// matrix that the CPU reads out.
double score_error(const Matrix<float>& x, const RandomProjection& model, const Matrix<float>& scores) {
    constexpr Index kRows = 20;
    const Matrix<double> matrix = model.components(Device::cpu());
    double errors = 0;
    double squares = 0;
    for (Index sample = 0; sample < kRows; ++sample) {
        const Index row = sample * (x.rows() - 1) / (kRows - 1);
        const std::vector<double> wide_row(x.row(row).begin(), x.row(row).end());
        for (Index k = 0; k < matrix.rows(); ++k) {
            const double expected = dot(wide_row, matrix.row(k));
            errors += std::pow(scores(row, k) - expected, 2);
            squares += expected * expected;
        }
    }
    return worse(0, std::sqrt(errors / squares));
}

ProjectionOptions options_for(const Inputs& inputs) { return {.eps = inputs.small() ? 0.9 : 0.1}; }

Workload projection(Inputs& inputs, decltype(fit_sparse)* fit) {
    const Matrix<float>& x = inputs.wide();
    const ProjectionOptions options = options_for(inputs);
    return {fmt::format("{}, to {}", describe(x), johnson_lindenstrauss_min_dim(x.rows(), options.eps)),
            kFloat32Tolerance,
            resident(
                x, [=](const Device& device, auto data) { return fit(device, data, options).transform(device, data); },
                [=, &x](const Device& device, const Matrix<float>& scores) {
                    return score_error(x, fit(Device::cpu(), x, options), device.download(scores));
                })};
}

}  // namespace

Workload gaussian_projection(Inputs& inputs) {
    const Matrix<float>& x = inputs.wide();
    Workload workload = projection(inputs, fit_gaussian);
    Matrix<float> stored(x.columns(), johnson_lindenstrauss_min_dim(x.rows(), options_for(inputs).eps));
    for (Index i = 0; i < stored.rows(); ++i) std::ranges::fill(stored.row(i), 1.0F);
    workload.bare = [&x, right = share(std::move(stored))] {
        Matrix<float> out(x.rows(), right->columns());
        std::fill_n(out.data(), out.rows() * out.columns(), 0.0F);
        bare::add_product(x, *right, out);
    };
    return workload;
}

Workload sparse_projection(Inputs& inputs) { return projection(inputs, fit_sparse); }

}  // namespace bench
