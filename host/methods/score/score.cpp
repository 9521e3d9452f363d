// Recall and trustworthiness (Venna and Kaski, 2001). Both follow from the rank, in the data, of each neighbour that a
// row has among the scores.
#include "methods/embedding/state.hpp"
#include "methods/score/sample.hpp"

namespace lowdim {
namespace methods {
namespace {

/// The data is finite and on the host, and the scores are a host view.
NeighborScore compare(Backend& backend, const Samples& data, const Standardization& scaling, const Samples& scores,
                      Metric of_scores, const ScoreOptions& options) {
    const Metric metric = options.metric.value_or(Metric::euclidean);
    const std::vector<Index> queries = draw_queries(data, options, kUsualSample, data.rows());
    const std::vector<Neighbor> lists =
        neighbors_among(backend, scores, of_scores, queries, options.n_neighbors, options.progress);
    const TrueDistances distances(backend, data, scaling, metric, queries, options.progress);
    const Matrix<double> counts = distances.count_below(distances.ties_of(lists));

    const auto rows = static_cast<double>(data.rows());
    const auto k = static_cast<double>(options.n_neighbors);
    std::vector<double> recalls;
    std::vector<double> trusts;
    for (Index query = 0; query < counts.rows(); ++query) {
        const auto [recall, excess] = judge(counts.row(query));
        recalls.push_back(recall);
        trusts.push_back(1 - 2 * excess / (k * (2 * rows - 3 * k - 1)));
    }
    return {sample_mean(recalls, rows), sample_mean(trusts, rows), options.n_neighbors, counts.rows(), metric,
            !scaling.mean.empty()};
}

}  // namespace
}  // namespace methods

void check(const ScoreOptions& options) {
    require(options.n_neighbors >= 1, "n_neighbors", options.n_neighbors, "at least 1");
    require(options.sample.value_or(30) >= 30, "sample", options.sample.value_or(0), "at least 30, for an error bar");
}

NeighborScore score_neighbors(const Device& device, const Model& model, const Samples& data,
                              const ScoreOptions& options) {
    Backend& backend = backend_of(device);
    methods::check_scorable(backend, data, options);
    if (model.n_components() == 0)
        throw InvalidArgument("the model has no components, so its scores have no neighbours");
    const AnyMatrix scores = methods::scores_on_host(device, model, data, options.progress);

    const std::optional<Embedding> embedding = model.as<Embedding>();
    ScoreOptions settled = options;
    settled.metric = options.metric.value_or(embedding ? embedding->metric() : Metric::euclidean);
    return methods::compare(backend, methods::after_steps(backend, model.steps(), on_host(backend, data)),
                            methods::scaling_of(model), scores, embedding ? Metric::euclidean : *settled.metric,
                            settled);
}

NeighborScore score_neighbors(const Device& device, const Samples& data, const Samples& scores,
                              const ScoreOptions& options, Metric of_scores) {
    Backend& backend = backend_of(device);
    methods::check_scorable(backend, data, options);
    if (scores.rows() != data.rows())
        fail<InvalidArgument>("the scores have {}, but the data has {}", counted(scores.rows(), "row"), data.rows());
    check_samples(backend, scores);
    return methods::compare(backend, on_host(backend, data), {}, copy_to_host(backend, scores), of_scores, options);
}

double score_operations(const Samples& data, const ScoreOptions& options) {
    return 4 * static_cast<double>(std::min(options.sample.value_or(methods::kUsualSample), data.rows())) *
           static_cast<double>(data.nonzeros());
}

void scale_to_unit_length(const AnyView& rows) {
    const Samples all = samples_in(rows);
    if (all.memory() != Memory::host) throw InvalidArgument("the matrix is in device memory: download it first");
    Matrix<double> row(1, all.columns());
    for (Index i = 0; i < all.rows(); ++i) {
        all.slice_rows(i, 1).read(row);
        const double length = length_of(row.row(0));
        for (double& value : row.row(0)) value = length > 0 ? value / length : value;
        std::visit([&](auto view) { std::ranges::copy(row.row(0), view.row(i).begin()); }, rows);
    }
}

}  // namespace lowdim
