#include "methods/umap/fuzzy_graph.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace lowdim::methods {
namespace {

/// The t at which Σ exp(−t · excess) has fallen to `total`, or `most`. The sum is convex, so Newton's steps from 0 rise
/// to it.
double fading_rate(std::span<const double> excesses, double total, double most) {
    double rate = 0;
    while (rate < most) {
        double sum = 0;
        double slope = 0;
        for (const double excess : excesses) {
            const double weight = std::exp(-rate * excess);
            sum += weight;
            slope += excess * weight;
        }
        if (sum - total < 1e-5 || slope == 0) return rate;
        rate += (sum - total) / slope;
    }
    return most;
}

}  // namespace

LayoutGraph memberships(const NeighborIndex& index, std::span<const Neighbor> neighbors, Index count, Index size,
                        int threads) {
    constexpr double kSharpest = 1000;  // over the mean distance
    const Index queries = std::ssize(neighbors) / count;
    LayoutGraph graph{std::vector<Index>(queries + 1), std::vector<LayoutEdge>(neighbors.size())};
    share_out(queries, workers_for(16 * std::ssize(neighbors), threads), [&](int, Index begin, Index end) {
        std::vector<double> excesses(count);
        for (Index query = begin; query < end; ++query) {
            const std::span list = neighbors.subspan(query * count, count);
            std::ranges::transform(list, excesses.begin(),
                                   [&](const Neighbor& found) { return index.distance(found); });
            const double mean = std::reduce(excesses.begin(), excesses.end()) / static_cast<double>(count);
            const double nearest = *std::min(std::ranges::upper_bound(excesses, 0.0), excesses.end() - 1);
            for (double& excess : excesses) excess = excess > nearest ? (excess - nearest) / mean : 0;

            const double rate = fading_rate(excesses, std::log2(size), kSharpest);
            for (Index k = 0; k < count; ++k) {
                graph.edges[query * count + k] = {static_cast<std::uint32_t>(list[k].row),
                                                  static_cast<float>(std::exp(-rate * excesses[k]))};
            }
            graph.starts[query + 1] = (query + 1) * count;
        }
    });
    return graph;
}

LayoutGraph fuzzy_union(LayoutGraph directed, float least, int threads) {
    // Each edge gets its joint weight, which is negative if there is no edge back.
    std::vector<float> joint(directed.edges.size());
    share_out(directed.points(), workers_for(16 * std::ssize(joint), threads), [&](int, Index begin, Index end) {
        for (Index point = begin; point < end; ++point) {
            for (Index at = directed.starts[point]; const LayoutEdge& edge : directed.edges_of(point)) {
                const std::span theirs = directed.edges_of(edge.to);
                const auto back = std::ranges::find(theirs, point, &LayoutEdge::to);
                joint[at++] = back == theirs.end() ? -edge.weight : 1 - (1 - edge.weight) * (1 - back->weight);
            }
        }
    });
    const auto for_each_edge = [&](const auto& visit) {
        for (Index point = directed.points() - 1; point >= 0; --point) {
            for (Index at = directed.starts[point]; at < directed.starts[point + 1]; ++at) {
                const float weight = std::abs(joint[at]);
                if (weight < least) continue;
                visit(point, LayoutEdge{directed.edges[at].to, weight});
                if (joint[at] < 0) visit(directed.edges[at].to, LayoutEdge{static_cast<std::uint32_t>(point), weight});
            }
        }
    };

    LayoutGraph graph{std::vector<Index>(directed.starts.size()), {}};
    for_each_edge([&](Index from, const LayoutEdge&) { ++graph.starts[from]; });
    std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
    graph.edges.resize(graph.starts.back());
    for_each_edge([&](Index from, const LayoutEdge& edge) { graph.edges[--graph.starts[from]] = edge; });
    return graph;
}

}  // namespace lowdim::methods
