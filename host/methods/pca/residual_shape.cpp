#include "linalg/subspace.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim::methods::pca {
namespace {

using PowerSums = std::array<double, 2>;

/// tr A² and tr A³, for the covariance A across the components, in units of its trace. They are exact within the span
/// of A's images of some probes, and estimated by more probes outside it (Meyer, Musco, Musco and Woodruff, 2021).
PowerSums estimate_by_probes(const Problem& problem, MatrixView<const double> components, double trace) {
    constexpr Index kProbes = 32;
    Backend& backend = problem.backend();
    const auto image_of = [&](Matrix<double>& vectors) {
        Matrix<double> image(vectors.rows(), vectors.columns());
        remove_span(backend, vectors, components);
        problem.times_scatter(vectors, image);
        remove_span(backend, image, components);
        for (Index i = 0; i < image.rows(); ++i)
            multiply(image.row(i), 1 / (trace * static_cast<double>(problem.columns().rows)));
        return image;
    };
    Matrix<double> sketch = backend.normals(0, stream(Purpose::residual_probes, 0), kProbes, components.columns);
    sketch = image_of(sketch);
    Matrix<double> probes =
        backend.normals(0, stream(Purpose::residual_probes, kProbes), 2 * kProbes, components.columns);
    const Index exact =
        extend_basis(backend, probes.view().slice_rows(0, std::min(kProbes, components.columns)), 0, sketch);
    if (exact > 0)
        remove_span(backend, probes.view().slice_rows(exact, probes.rows() - exact),
                    probes.view().slice_rows(0, exact));
    Matrix<double> once = image_of(probes);
    const Matrix<double> twice = image_of(once);

    PowerSums sums{};
    for (Index i = 0; i < probes.rows(); ++i) {
        add_multiple(sums, i < exact ? 1 : 1 / static_cast<double>(probes.rows() - exact),
                     std::array{dot(once.row(i), once.row(i)), dot(once.row(i), twice.row(i))});
    }
    return sums;
}

}  // namespace

std::vector<double> residual_shape(const Problem& problem, const Axes& axes, MatrixView<const double> components,
                                   double variance_left, bool must_know) {
    if (variance_left == 0) return {1, 1};
    if (axes.partial && !(must_know && problem.has_rows())) return {};
    PowerSums sums{};
    if (axes.partial) sums = estimate_by_probes(problem, components, variance_left);
    for (Index k = components.rows; !axes.partial && k < std::ssize(axes.values); ++k) {
        const double share = axes.values[k] / variance_left;
        add_multiple(sums, share * share, std::array{1.0, share});
    }
    return {std::clamp(sums[0], 0.0, 1.0), std::clamp(sums[1], 0.0, 1.0)};
}

}  // namespace lowdim::methods::pca
