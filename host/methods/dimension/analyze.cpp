#include "lowdim/analyze.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/dimension/manifold.hpp"
#include "methods/gaps/fit.hpp"
#include "methods/network/network.hpp"

namespace lowdim {
namespace {

using namespace methods;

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
            inside += std::pow(dot(v, spectrum.eigenvectors.row(k)), 2);
        }
        cosines.push_back(std::min(std::sqrt(inside / dot(v, v)), 1.0));
    }
    return cosines;
}

/// Where the spectrum only fades, its count holds directions that are of no use, and the network's is the answer.
Dimension weigh_up(const LinearCount& count, const Growth& growth, std::span<const double> eigenvalues) {
    const Index nodes = std::ssize(growth.nodes);
    const bool by_network = count.rule == SpectrumRule::fading && growth.stop == StopReason::held_out && nodes > 0;
    const Index value = by_network ? nodes : count.keep;
    const Index supported = growth.stop == StopReason::max_nodes ? value : nodes;  // a cap is no evidence
    const double total = std::reduce(eigenvalues.begin(), eigenvalues.end());
    return {.spectrum = count.spectrum,
            .network = nodes,
            .clear = count.rule == SpectrumRule::gap,
            .value = value,
            .range = {std::min(count.range[0], supported), std::max(count.range[1], supported)},
            .lost_share = total > 0 ? std::reduce(eigenvalues.begin() + value, eigenvalues.end()) / total : 0,
            .automatic = count.keep,
            .rule = count.rule};
}

/// All of an analysis but the manifold's dimension.
Analysis analyze_moments(const SplitData& data, const LinearCount& count, const NetworkOptions& options) {
    auto network = make_model<Network>(
        grow_network(data, options, count.spectrum + std::ssize(data.screening.independent_columns)));
    const Index nodes = network.n_components();

    const Index needed = with_ties(data.training().spectrum(0).eigenvalues, nodes, data.most_dimensions());
    Spectrum spectrum = data.training().spectrum(needed);
    std::vector<double> alignment = alignment_of(network.decoder(), spectrum);
    spectrum.eigenvectors = copy_as<double>(spectrum.eigenvectors.view().slice_rows(0, nodes));

    std::vector<std::string> warnings = network.growth().warnings;
    const Dimension dimension = weigh_up(count, network.growth(), spectrum.eigenvalues);
    return {.dimension = dimension,
            .spectrum = std::move(spectrum),
            .network = std::move(network),
            .alignment = std::move(alignment),
            .warnings = std::move(warnings),
            .noise = count.noise};
}

void add_manifold(Analysis& analysis, const ManifoldDimension& manifold) {
    analysis.dimension.manifold = manifold.dimension;
    analysis.dimension.manifold_rows = manifold.rows;
    analysis.dimension.manifold_too_few_rows = manifold.too_few_rows;
    analysis.manifold_by_scale = manifold.by_scale;
    analysis.warnings.insert(analysis.warnings.end(), manifold.warnings.begin(), manifold.warnings.end());
}

/// A flat model's draws would fill a curved surface in, so with gaps only the whole rows can show one.
ManifoldDimension manifold_of_whole_rows(const Device& device, const SharedRows& rows, const Cells& cells,
                                         const std::vector<Index>& far, std::uint64_t seed) {
    constexpr Index kFewest = 100;
    RowSubset whole;
    for (Index i = 0; const Index count : count_cells(rows.backend(), rows.share())) {
        whole.kept.push_back(count == rows.columns() && cells.weights[i] > 0 && !std::ranges::binary_search(far, i));
        ++i;
    }
    const Index count = std::ranges::count(whole.kept, true);
    if (count >= std::min(kFewest, (cells.rows + 1) / 2) && count >= 2)
        return estimate_manifold_dimension(device, rows.subset(whole).share(), {.standardize = true, .seed = seed});
    return {std::nullopt,
            count,
            {fmt::format("the manifold dimension is undefined: it needs rows with no gap, and found {}", count)}};
}

std::optional<Analysis> analyze_rows(const Device& device, const SharedRows& rows, const AnalyzeOptions& options) {
    const NetworkOptions& network = options.network;
    if (rows.is_weighted() && network.optimizer == Optimizer::sgd)
        refuse("optimizer", "is sgd, which takes no `weights`: use conjugate");
    const std::optional<Cells> cells =
        options.missing == Missing::fit ? find_gaps(rows, {options.min_cells}) : std::nullopt;
    const auto [screened, gaps] =
        cells ? screen_with_gaps(rows, *cells, network) : ScreenedGaps{screen(rows, network), {}};
    if (!screened.data) return std::nullopt;
    const SplitData& data = *screened.data;
    report(network.progress, {"spectrum", 0, 1});
    const LinearCount count = count_linear(data);
    Analysis analysis = analyze_moments(data, count, network);
    if (cells) {
        analysis.gap_model = gaps.fit.model;
        analysis.warnings.insert(analysis.warnings.end(), gaps.warnings.begin(), gaps.warnings.end());
        add_manifold(analysis, manifold_of_whole_rows(device, rows, *cells, data.screening.outlier_rows, network.seed));
    } else if (rows.is_alone()) {
        add_manifold(analysis, manifold_dimension(data, count, {.standardize = true, .seed = network.seed}));
    }
    return analysis;
}

}  // namespace

std::optional<Analysis> analyze(Group& group, const Device& device, const Samples& share,
                                const AnalyzeOptions& options) {
    std::optional<Analysis> analysis;
    group.together([&] {
        check(options.network, group);
        check_gap_options(options.missing, options.min_cells);
        const SharedRows rows(group, backend_of(device), share, options.network.progress);
        analysis = analyze_rows(device, rows.weighted(options.weights), options);
    });
    return analysis;
}

Analysis analyze(const Device& device, const Samples& samples, const AnalyzeOptions& options) {
    return analyze(Group::alone(), device, samples, options).value();
}

}  // namespace lowdim
