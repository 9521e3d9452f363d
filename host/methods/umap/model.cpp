#include "methods/umap/fuzzy_graph.hpp"
#include "methods/umap/state.hpp"

namespace lowdim {
namespace methods {
namespace {

const Registration kUmap("umap", blank<UmapState>);

Matrix<float> positions_of_points(const UmapState& state) {
    Matrix<float> positions(state.distinct_rows(), state.n_components());
    for (Index point = 0; point < positions.rows(); ++point)
        std::ranges::copy(state.scores_of(point), &positions(point, 0));
    return positions;
}

}  // namespace

void lay_out(Backend& backend, const LayoutGraph& graph, const backend::LayoutRule& rule, Matrix<float>& positions,
             std::optional<MatrixView<const float>> fixed, const ProgressCallback& progress) {
    const Stage stage(backend, "layout");
    backend.lay_out({graph, rule, positions, fixed, [&](double share) {
                         report(progress, {"layout", static_cast<Index>(share * static_cast<double>(graph.points())),
                                           graph.points()});
                     }});
}

backend::LayoutRule UmapState::rule(Backend& backend) const {
    const double share_of_push = n_components() == 1 ? 0.3 : 1;  // on a line, far more of the drawn points are close
    return {static_cast<float>(a),
            static_cast<float>(b),
            static_cast<float>(share_of_push * options.repulsion_strength),
            static_cast<float>(options.learning_rate),
            static_cast<int>(options.negative_sample_rate),
            static_cast<int>(options.n_epochs.value()),
            backend.on_host().random_words(options.seed, stream(Purpose::layout_draws, 0), 1).front()};
}

// A new row starts at its neighbours' weighted mean, and takes shorter and fewer steps among the fixed training rows.
Matrix<double> UmapState::place(const NeighborIndex& training, const NeighborIndex::Query& query,
                                std::span<const Neighbor> neighbors) const {
    Backend& backend = query.backend;
    const LayoutGraph graph = memberships(training, neighbors, n_neighbors, n_neighbors, backend.on_host().info.cores);
    Matrix<double> means = zeros<double>(graph.points(), n_components());
    for (Index row = 0; row < means.rows(); ++row) {
        double total = 0;
        for (const LayoutEdge& edge : graph.edges_of(row)) {
            add_multiple(means.row(row), edge.weight, scores_of(edge.to));
            total += edge.weight;
        }
        multiply(means.row(row), 1 / total);
    }

    backend::LayoutRule gentle = rule(backend);
    gentle.epochs = std::min(gentle.epochs / 3, 100);
    gentle.learning_rate /= 4;
    const auto fixed = prepared.get<Matrix<float>>(
        backend.on_host(), {2}, [&] { return std::make_shared<Matrix<float>>(positions_of_points(*this)); });
    Matrix<float> positions = copy_as<float>(means);
    lay_out(backend, graph, gentle, positions, fixed->view(), query.progress);
    return copy_as<double>(positions);
}

void UmapState::exchange(Archive& archive) {
    EmbeddingState::exchange(archive);
    archive.choice("metric", metric, {Metric::euclidean, Metric::cosine});
    archive.choice("search", options.search, {Search::exact, Search::approximate, Search::automatic});
    archive.choice("init", options.init, {UmapInit::spectral, UmapInit::random});
    archive.field("min_dist", options.min_dist);
    archive.field("spread", options.spread);
    archive.field("n_epochs", options.n_epochs ? *options.n_epochs : options.n_epochs.emplace());
    archive.field("learning_rate", options.learning_rate);
    archive.field("repulsion_strength", options.repulsion_strength);
    archive.field("negative_sample_rate", options.negative_sample_rate);
    archive.field("seed", options.seed);
    archive.number("a", a, 1e-10, 1e10);
    archive.number("b", b, 0.5, 2);
    archive.number("pieces", pieces, 1, distinct_rows());
    if (!archive.restores()) return;

    std::tie(options.n_neighbors, options.keep, options.metric, options.standardize) =
        std::tuple(n_neighbors, n_components(), metric, is_scaled());
    for (Index row = 0; row < embedding.rows(); ++row)
        archive.require(largest_magnitude(embedding.row(row)) < 1e15, "row {} of its embedding is out of range",
                        row + 1);
    try {
        check(options);
    } catch (const InvalidArgument& error) {
        archive.expect(false, error.argument.c_str());
    }
}

template <>
struct StateOf<Umap> {
    using Type = UmapState;
};

}  // namespace methods

template std::optional<Umap> Model::as() const;

std::string_view name_of(UmapInit init) { return init == UmapInit::random ? "random" : "spectral"; }
const UmapOptions& Umap::options() const { return methods::state_of<methods::UmapState>(*this).options; }
Index Umap::pieces() const { return methods::state_of<methods::UmapState>(*this).pieces; }

}  // namespace lowdim
