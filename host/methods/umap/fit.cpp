// Uniform manifold approximation and projection (McInnes, Healy and Melville, 2018).
#include "methods/umap/start.hpp"
#include "methods/umap/state.hpp"

namespace lowdim {
namespace {

using methods::UmapState;

/// The a and b for which 1 / (1 + a d²ᵇ) comes closest to a likeness that is 1 up to `min_dist`, and then fades over
/// `spread`. They are found by Gauss and Newton's method, for ln a, and in units of the spread.
std::pair<double, double> fit_likeness(double min_dist, double spread) {
    constexpr int kPoints = 300;
    double log_a = 0;
    double b = 1;
    for (int step = 0; step < 100; ++step) {
        std::array<double, 3> normal{};  // the matrix's three entries
        std::array<double, 2> gradient{};
        for (int i = 1; i < kPoints; ++i) {
            const double distance = 3.0 * i / (kPoints - 1);
            const double x = 2 * std::log(distance);
            const double likeness = 1 / (1 + std::exp(log_a + b * x));
            const double slope = likeness * (likeness - 1);
            const double miss = std::exp(std::min(min_dist / spread - distance, 0.0)) - likeness;
            add_multiple(normal, slope * slope, std::array{1.0, x, x * x});
            add_multiple(gradient, slope * miss, std::array{1.0, x});
        }
        const double damped = 2 * (normal[0] * normal[2] - normal[1] * normal[1]);
        log_a += (normal[2] * gradient[0] - normal[1] * gradient[1]) / damped;
        b += (normal[0] * gradient[1] - normal[1] * gradient[0]) / damped;
    }
    return {std::exp(log_a) / std::pow(spread, 2 * b), b};
}

/// Takes the options, with the neighbours and the epochs that suit the points.
void settle_options(UmapState& state, const UmapOptions& options, Index rows) {
    state.options = options;
    state.options.progress = {};
    state.options.n_neighbors = state.n_neighbors = std::min(options.n_neighbors, state.distinct_rows());
    const Index fewest_epochs = options.keep == 1 ? 800 : 200;  // on a line, points pass each other slowly
    state.options.n_epochs =
        options.n_epochs.value_or(std::clamp<Index>(12'000'000 / state.distinct_rows(), fewest_epochs, 1200));
    state.metric = options.metric;
    std::tie(state.a, state.b) = fit_likeness(options.min_dist, options.spread);
    if (state.n_neighbors < options.n_neighbors) {
        state.warnings.push_back(fmt::format("`n_neighbors` is {}, but the data has {}, so all of those are neighbours",
                                             options.n_neighbors, state.describe_points(rows)));
    }
}

backend::LayoutGraph neighbor_graph(Backend& backend, UmapState& state, const ProgressCallback& progress) {
    const int threads = backend.on_host().info.cores;
    const Index others = state.n_neighbors - 1;
    const graph::NeighborIndex points(backend, state.points, state.metric);
    const std::vector<graph::Neighbor> neighbors =
        state.find_own_neighbors(points, {backend, others, {}, progress, state.options.search});

    const Stage stage(backend, "graph");
    check_host_memory(36 * static_cast<double>(neighbors.size()), "the graph of the neighbours", "lower `n_neighbors`");
    const float never_due = 1 / static_cast<float>(std::max<Index>(state.options.n_epochs.value(), 200));
    return methods::fuzzy_union(methods::memberships(points, neighbors, others, state.n_neighbors, threads), never_due,
                                threads);
}

}  // namespace

void check(const UmapOptions& options) {
    const auto require_within = [](std::string_view option, auto value, double least, double most) {
        require(static_cast<double>(value) >= least && static_cast<double>(value) <= most, option, value,
                fmt::format("from {} to {}", least, most));
    };
    require(options.n_neighbors >= 2, "n_neighbors", options.n_neighbors, "at least 2, since it counts the row itself");
    require(options.keep >= 1, "keep", options.keep, "at least 1");
    require(options.metric != Metric::dot, "metric", "dot", "euclidean or cosine, since UMAP needs a distance");
    require_within("spread", options.spread, 0.01, 100);
    require(options.min_dist >= 0 && options.min_dist <= options.spread, "min_dist", options.min_dist,
            fmt::format("from 0 to `spread`, which is {}", options.spread));
    require_within("n_epochs", options.n_epochs.value_or(0), 0, 100'000);
    require_within("learning_rate", options.learning_rate, 0.001, 100);
    require_within("repulsion_strength", options.repulsion_strength, 0, 1000);
    require_within("negative_sample_rate", options.negative_sample_rate, 0, 1000);
}

Umap fit_umap(const Device& device, const Samples& samples, const UmapOptions& options) {
    Backend& backend = backend_of(device);
    check(options);
    check_samples(backend, samples);
    const auto fitted = std::make_shared<UmapState>();
    UmapState& state = *fitted;
    const std::vector<Index> point_of_row = state.take_points(backend, samples);
    state.check_room_for(options.keep, samples.rows());
    if (options.standardize) state.standardize_points(options.progress);
    settle_options(state, options, samples.rows());

    const backend::LayoutGraph graph = neighbor_graph(backend, state, options.progress);
    Matrix<float> positions = [&] {
        const Stage stage(backend, "start");
        const methods::PieceList pieces = methods::pieces_of(graph);
        state.pieces = std::ssize(pieces);
        return methods::starting_positions(state.points, graph, pieces, options, backend.on_host().info.cores);
    }();
    methods::lay_out(backend, graph, state.rule(backend), positions, std::nullopt, options.progress);

    state.embedding = Matrix<double>(samples.rows(), options.keep);
    for (Index row = 0; const Index point : point_of_row)
        std::ranges::copy(positions.row(point), &state.embedding(row++, 0));
    return methods::make_model<Umap>(fitted);
}

double fit_operations(const Samples& samples, const UmapOptions& options) {
    constexpr double kPerEdgeAndEpoch = 400;
    return graph::search_operations(samples.rows(), samples.rows() / 2, samples.columns()) +
           kPerEdgeAndEpoch * static_cast<double>(samples.rows()) * static_cast<double>(options.n_neighbors) *
               static_cast<double>(options.n_epochs.value_or(200));
}

}  // namespace lowdim
