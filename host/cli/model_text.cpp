#include "cli/model_output.hpp"

#include <numeric>

#include "backend/wording.hpp"

namespace lowdim::cli {
namespace {

/// Prints `line(i)` for the first lines of a table, and for its last.
void print_abridged(Index lines, const std::function<std::string(Index)>& line) {
    constexpr Index kMostLines = 20;
    for (Index i = 0; i < lines; ++i) {
        if (i == kMostLines - 2 && lines > kMostLines) {
            fmt::print("{:>9}\n", "...");
            i = lines - 1;
        }
        fmt::print("{}\n", line(i));
    }
}

void print(const RandomProjection& model) {
    const bool sparse = model.kind() == ProjectionKind::sparse;
    fmt::print("A {} random projection from {}{} columns to {}, with seed {}{}\n", sparse ? "sparse" : "Gaussian",
               model.columns(), model.standardized() ? " z-scaled" : "", model.n_components(), model.seed(),
               sparse ? fmt::format(" and density {:.3g}", model.density()) : "");
}

void print(const ZScale& model) {
    fmt::print("Z-scaling of {} columns\n\n{:>9}{:>14}{:>14}\n", model.columns(), "column", "mean", "scale");
    print_abridged(model.columns(), [&](Index j) {
        return fmt::format("{:>9}{:>14.6g}{:>14.6g}", j + 1, model.mean()[j], model.scale()[j]);
    });
}

void print(const Pca& pca) {
    const std::span ratios = pca.explained_variance_ratio();
    std::vector<double> cumulative(ratios.size());
    std::partial_sum(ratios.begin(), ratios.end(), cumulative.begin());
    fmt::print("PCA from {} to {}, with {:.2f}% of the variance\n",
               counted(pca.columns(), pca.standardized() ? "z-scaled column" : "centred column"),
               counted(pca.n_components(), pca.whitened() ? "whitened component" : "component"),
               100 * cumulative.back());
    fmt::print("fitted on {} rows by the {} solver", pca.rows(), name_of(pca.solver()));
    if (const auto convergence = pca.convergence()) {
        fmt::print(", to a residual of {:.1e} in {} sweeps", convergence->residual, convergence->sweeps);
    }
    fmt::print("\n\n{:>9}{:>14}{:>10}{:>12}\n", "component", "variance", "share", "cumulative");
    print_abridged(pca.n_components(), [&](Index k) {
        return fmt::format("{:>9}{:>14.6g}{:>9.2f}%{:>11.2f}%", k + 1, pca.explained_variance()[k], 100 * ratios[k],
                           100 * cumulative[k]);
    });
}

void print(const Network& network) {
    const Growth& growth = network.growth();
    fmt::print("A network from {} to {}\n", counted(network.columns(), "z-scaled column"),
               counted(network.n_components(), "node"));
    fmt::print("fitted on {} training and {} validation rows\n", growth.rows.training, growth.rows.validation);
    fmt::print("\n{:>9}{:>14}{:>16}{}\n", "nodes", "train MSE", "validation MSE",
               growth.test_mse.empty() ? "" : "      test MSE");
    print_abridged(network.n_components() + 1, [&](Index nodes) {
        return fmt::format("{:>9}{:>14.6g}{:>16.6g}{}", nodes, growth.train_mse[nodes], growth.validation_mse[nodes],
                           growth.test_mse.empty() ? "" : fmt::format("{:>14.6g}", growth.test_mse[nodes]));
    });
}

void print(const Lle& lle) {
    fmt::print("A locally linear embedding from {} to {}, with {} and a reg of {}\n",
               counted(lle.columns(), lle.standardized() ? "z-scaled column" : "column"), lle.n_components(),
               counted(lle.n_neighbors(), "neighbour"), lle.reg());
    fmt::print("fitted on {} rows{}, to a residual of {:.1e}\n", lle.rows(),
               lle.distinct_rows() < lle.rows() ? fmt::format(" ({} distinct)", lle.distinct_rows()) : "",
               lle.residual());
    fmt::print("\n{:>9}{:>14}\n", "component", "eigenvalue");
    print_abridged(lle.n_components(),
                   [&](Index k) { return fmt::format("{:>9}{:>14.6g}", k + 1, lle.eigenvalues()[k]); });
    fmt::print("\nReconstruction error: {:.6g}\n", lle.reconstruction_error());
}

}  // namespace

void print_distortion(const Distortion& distortion, double eps) {
    if (distortion.pairs == 0)
        return fmt::print("\nNo pair of different rows was measured, so the distortion is unknown.\n");
    fmt::print("\nDistortion of squared distances, over {} of rows\n", counted(distortion.pairs, "pair"));
    fmt::print("  median {:>8.2f}%\n  worst  {:>8.2f}%\n", 100 * distortion.median, 100 * distortion.worst);
    fmt::print("  {:.2f}% of the pairs are within the --eps of {}\n", 100 * distortion.within_eps, eps);
}

void print_model(const AnyModel& model) {
    std::visit([](const auto& typed) { print(typed); }, model);
}

}  // namespace lowdim::cli
