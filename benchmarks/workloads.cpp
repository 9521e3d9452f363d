#include "workloads.hpp"

#include <array>
#include <cmath>

#include "bare.hpp"
#include "lle_workloads.hpp"
#include "pca_workloads.hpp"
#include "projection_workloads.hpp"
#include "reference.hpp"
#include "runs.hpp"

namespace bench {
namespace {

/// For 1 − |cos| between a node and its eigenvector.
constexpr double kNodeTolerance = 1e-3;

Index components(const Inputs& inputs) { return inputs.small() ? 4 : 64; }

double spectrum_error(const Spectrum& result, Index vectors, const Spectrum& expected) {
    return std::max(eigenvalue_error(result, expected), misalignment(result.eigenvectors, vectors, expected));
}

Workload zscale(Inputs& inputs) {
    const Matrix<float>& x = inputs.tall();
    return {describe(x), kFloat32Tolerance,
            resident(
                x, [](const Device& device, auto data) { return fit_zscale(device, data).transform(device, data); },
                [expected = share(z_scores(x))](const Device& device, const Matrix<float>& z) {
                    return largest_difference(device.download(z), *expected);
                })};
}

Workload covariance(Inputs& inputs) {
    const Matrix<float>& x = inputs.tall();
    return {describe(x), kFloat32Tolerance,
            resident(
                x, [](const Device& device, auto data) { return compute_moments(device, data).correlation(); },
                [expected = share(correlation(x))](const Device&, const Matrix<double>& r) {
                    return largest_difference(r, *expected);
                }),
            [&x] { bare::syrk(x); }};
}

Workload eigensolver(Inputs& inputs) {
    const auto r = share(correlation(inputs.tall()));
    const Index vectors = components(inputs);
    return {describe(*r), 1e-12,
            from_host(
                *r, [=](const Device& device, auto matrix) { return decompose(device, matrix, vectors); },
                [=, expected = share(bare::syevd(*r))](const Device&, const Spectrum& result) {
                    return spectrum_error(result, vectors, *expected);
                }),
            [r] { bare::syevd(*r); }};
}

Workload spectrum(Inputs& inputs) {
    const Matrix<float>& x = inputs.tall();
    const auto r = share(correlation(x));
    const Index vectors = components(inputs);
    return {describe(x), kFloat32Tolerance,
            resident(
                x,
                [=](const Device& device, auto data) {
                    return fit_pca(device, data, {.keep = vectors, .standardize = true});
                },
                [=, expected = share(bare::syevd(*r))](const Device&, const Pca& result) {
                    double error = misalignment(result.components(), vectors, *expected);
                    for (Index k = 0; k < result.n_components(); ++k) {
                        const double eigenvalue =
                            std::pow(result.singular_values()[k], 2) / static_cast<double>(result.rows());
                        error = worse(error, (eigenvalue - expected->eigenvalues[k]) / expected->eigenvalues.front());
                    }
                    return error;
                }),
            [&x, r] {
                bare::syrk(x);
                bare::syevd(*r);
            }};
}

template <Real T>
Workload network(const Matrix<T>& x, const NetworkOptions& options, Index nodes) {
    const auto r = share(correlation(training_rows(x)));
    Workload workload{describe(x), kNodeTolerance,
                      resident(
                          x, [=](const Device& device, auto data) { return fit_network(device, data, options); },
                          [=, expected = share(bare::syevd(*r))](const Device&, const Network& result) {
                              return misalignment(result.decoder(), nodes, *expected);
                          })};
    if (options.optimizer == Optimizer::conjugate) workload.bare = [r] { bare::syevd(*r); };
    return workload;
}

Workload conjugate(Inputs& inputs) {
    Workload workload = network(inputs.isolet(), {.max_nodes = components(inputs)}, components(inputs));
    workload.data += ", " + inputs.isolet_name();
    return workload;
}

Workload sgd(Inputs& inputs) {
    NetworkOptions options{.optimizer = Optimizer::sgd};
    if (inputs.small()) options.learning_rate *= 100;  // for a hundredth of the rows
    return network(inputs.example(), options, LowRankOptions().rank);
}

Workload pipeline(const Matrix<float>& x, Index rank) {
    return {
        describe(x), kNodeTolerance,
        from_host(
            x, [](const Device& device, auto data) { return analyze(device, data); },
            [=, expected = share(bare::syevd(correlation(training_rows(x))))](const Device&, const Analysis& result) {
                const bool spectrum_holds = result.dimension.spectrum == rank &&
                                            eigenvalue_error(result.spectrum, *expected) <= kFloat32Tolerance;
                return spectrum_holds ? misalignment(result.network.decoder(), rank, *expected) : INFINITY;
            })};
}

constexpr std::array<WorkloadKind, 18> kKinds{{
    {"zscale", "z-scaling, fit and transform", zscale},
    {"covariance", "the correlation matrix, beside bare SYRK", covariance},
    {"eigensolver", "every eigenvalue and 64 eigenvectors, beside bare dsyevd", eigensolver},
    {"spectrum", "z-scaling and PCA for 64 components together, beside bare SYRK and dsyevd", spectrum},
    {"conjugate", "a network of 64 nodes, moments included, beside bare dsyevd", conjugate},
    {"sgd", "a network of 5 nodes by sgd", sgd},
    {"pipeline", "all of analyze on 80,000/20,000 rows of 20 columns, from host memory",
     [](Inputs& inputs) { return pipeline(inputs.example(), LowRankOptions().rank); }},
    {"pipeline-617", "the same with 617 columns and 140 nodes",
     [](Inputs& inputs) { return pipeline(inputs.tall_with_validation(), inputs.rank()); }},
    {"pca", "PCA of Fashion-MNIST for 95% of the variance, beside bare SYRK and dsyevd", pca_for_variance},
    {"svd", "154 components of it by the svd solver", pca_by_svd},
    {"randomized", "154 components of it by the randomized solver", pca_randomized},
    {"incremental", "154 components of it, from 100 batches", pca_incremental},
    {"wide", "50 components of 5,000 × 20,000", pca_wide},
    {"gaussian", "Gaussian projection of it at eps 0.1, fit and transform, beside bare GEMM on a stored matrix",
     gaussian_projection},
    {"sparse", "sparse projection, likewise", sparse_projection},
    {"neighbors", "the 10 nearest neighbours of each Fashion-MNIST image", neighbors_of_images},
    {"lle", "LLE of a swiss roll of 100,000 points", lle_of_roll},
    {"lle-images", "LLE of 10,000 Fashion-MNIST images", lle_of_images},
}};

}  // namespace

std::span<const WorkloadKind> workload_kinds() { return kKinds; }

}  // namespace bench
