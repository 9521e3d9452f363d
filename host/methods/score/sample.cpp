#include "methods/score/sample.hpp"

#include <numeric>

#include "graph/distinct.hpp"
#include "methods/embedding/state.hpp"

namespace lowdim::methods {

void check_scorable(Backend& backend, const Samples& data, const ScoreOptions& options) {
    check(options);
    check_samples(backend, data);
    if (options.n_neighbors >= divide_up(data.rows(), 2))
        refuse<DataError>("n_neighbors", "is {}, but must be less than half of the data's {} rows", options.n_neighbors,
                          data.rows());
    check_finite(backend.nearest_to(data), data);  // even if a model takes gaps, such a row has no true neighbours
}

std::vector<Index> draw_queries(const Samples& data, const ScoreOptions& options, Index usual, Index most) {
    const Index affordable = std::clamp<Index>((Index{1} << 25) / data.columns(), 50, usual);
    const Index count = std::min(options.sample.value_or(affordable), most);
    const backend::Partition drawn({count, data.rows() - count, 0}, options.seed);
    std::vector<Index> queries;
    for (Index row = 0; row < data.rows(); ++row) {
        if (drawn.part_of(row) == backend::Partition::kTraining) queries.push_back(row);
    }
    return queries;
}

std::vector<Neighbor> neighbors_among(Backend& backend, const Samples& scores, Metric metric,
                                      std::span<const Index> queries, Index count, const ProgressCallback& progress) {
    const NeighborIndex index(backend, scores, metric);
    std::vector<Neighbor> lists = index.nearest({backend, count + 1, owning(rows_at(scores, queries)), progress}).lists;
    backend::leave_out_own(lists, count, [&](Index query) { return queries[query]; });
    return lists;
}

Judgement judge(std::span<const double> counts_below) {
    std::vector<std::pair<double, double>> ties;  // the first rank of each, and the last
    for (std::size_t at = 0; at < counts_below.size(); at += 2)
        ties.emplace_back(counts_below[at] + 1, counts_below[at + 1]);
    std::ranges::sort(ties);
    const auto count = static_cast<double>(ties.size());
    double hits = 0;
    double excess = 0;
    for (double rank = 0; const auto& [first, last] : ties) {
        rank = std::max(first, rank + 1);
        hits += rank <= count ? 1 : 0;
        excess += rank <= count ? 0 : std::midpoint(std::max(first, count + 1), std::max(last, rank)) - count;
    }
    return {hits / count, excess};
}

SampleMean sample_mean(std::span<const double> values, double rows) {
    constexpr double kFor99Percent = 2.576;
    const auto count = static_cast<double>(values.size());
    const double mean = std::reduce(values.begin(), values.end()) / count;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return {mean, kFor99Percent * std::sqrt(squares / (count - 1) / count * (1 - count / rows))};
}

Standardization scaling_of(const Model& model) {
    if (model.as<Embedding>()) return state_of<EmbeddingState>(model).standardization;
    const Standardization& own = state_of<LinearState>(model).standardization;
    return std::ranges::count(own.scale, 1) == std::ssize(own.scale) ? Standardization() : own;
}

AnyMatrix scores_on_host(const Device& device, const Model& model, const Samples& data,
                         const ProgressCallback& progress) {
    check_host_memory(3 * static_cast<double>(data.rows() * model.n_components() * size_of(element_of(data.dtype()))),
                      fmt::format("a search among {} × {} scores", data.rows(), model.n_components()),
                      "give fewer rows");
    AnyMatrix scores =
        with_dtype(data.dtype(), [&]<Real T>(T) { return AnyMatrix(Matrix<T>(data.rows(), model.n_components())); });
    model.transform(device, data, scores, progress);
    return scores;
}

}  // namespace lowdim::methods
