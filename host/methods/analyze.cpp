#include "lowdim/analyze.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/host_matrix.hpp"
#include "methods/checks.hpp"
#include "methods/neighbors/manifold.hpp"
#include "methods/network.hpp"

namespace lowdim {
namespace {

/// Eigenvalues this close are one as far as training can tell, and only the span of their eigenvectors is defined.
bool tie(double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(a, b); }

/// How many eigenvectors the first `nodes` eigenvalues have, with those that tie with the last.
Index with_ties(const std::vector<double>& eigenvalues, Index nodes, Index most) {
    Index count = nodes;
    while (count > 0 && count < most && tie(eigenvalues[nodes - 1], eigenvalues[count])) ++count;
    return count;
}

std::vector<double> alignment_of(MatrixView<const double> decoder, const Spectrum& spectrum) {
    std::vector<double> cosines;
    for (Index node = 0; node < decoder.rows; ++node) {
        const std::span v = decoder.row(node);
        double inside = 0;
        for (Index k = 0; k < spectrum.eigenvectors.rows(); ++k) {
            if (!tie(spectrum.eigenvalues[node], spectrum.eigenvalues[k])) continue;
            inside += std::pow(backend::dot(v, spectrum.eigenvectors.row(k)), 2);
        }
        cosines.push_back(std::min(std::sqrt(inside / backend::dot(v, v)), 1.0));
    }
    return cosines;
}

std::string no_gap_warning(const std::vector<double>& eigenvalues, Index dimension) {
    const double total = std::reduce(eigenvalues.begin(), eigenvalues.end());
    if (total == 0) return "the spectrum has no clear gap: the training rows have no variance";
    return fmt::format(
        "the spectrum has no clear gap, so its dimension of {} is a fallback: the number of eigenvalues that each "
        "hold at least 0.1% of the variance (together {:.1f}%)",
        dimension, 100 * std::reduce(eigenvalues.begin(), eigenvalues.begin() + dimension) / total);
}

}  // namespace

Analysis methods::analyze_moments(const SplitData& data, const NetworkOptions& options) {
    Network network = grow_network(data, options);
    const Index nodes = network.n_components();

    report(options.progress, {"spectrum", 0, 1});
    const Index most = data.most_dimensions();
    Spectrum spectrum = data.training().spectrum(nodes);
    if (const Index needed = with_ties(spectrum.eigenvalues, nodes, most); needed > nodes) {
        spectrum = data.training().spectrum(needed);
    }
    std::vector<double> alignment = alignment_of(network.decoder(), spectrum);
    spectrum.eigenvectors = backend::copy_as<double>(spectrum.eigenvectors.view().slice_rows(0, nodes));

    const SpectrumDimension estimate =
        estimate_dimension(spectrum.eigenvalues, data.partition.counts().training, data.dtype);
    std::vector<std::string> warnings = network.growth().warnings;
    if (!estimate.clear) warnings.push_back(no_gap_warning(spectrum.eigenvalues, estimate.dimension));

    return {.dimension = {estimate.dimension, nodes, estimate.clear},
            .spectrum = std::move(spectrum),
            .network = std::move(network),
            .alignment = std::move(alignment),
            .warnings = std::move(warnings)};
}

Analysis analyze(const Device& device, const Samples& samples, const AnalyzeOptions& options) {
    check(options.network);
    const methods::SplitData data(device.backend(), samples, options.network);
    Analysis analysis = methods::analyze_moments(data, options.network);
    const ManifoldDimension manifold =
        methods::manifold_dimension(data.backend, data.held.samples, data.scaling, {.seed = options.network.seed});
    analysis.dimension.manifold = manifold.dimension;
    analysis.dimension.manifold_rows = manifold.rows;
    analysis.warnings.insert(analysis.warnings.end(), manifold.warnings.begin(), manifold.warnings.end());
    return analysis;
}

}  // namespace lowdim
