// What LLE and UMAP share: the training rows, and the way of new rows to their neighbours among them.
#pragma once

#include "graph/neighbor_index.hpp"
#include "lowdim/neighbors/embedding.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

struct EmbeddingState : ModelState {
    Index columns() const override { return Samples(points).columns(); }
    Index n_components() const override { return embedding.columns(); }
    double operations(Index rows, Direction /*direction*/) const override {
        return search_operations(rows, distinct_rows(), columns());
    }
    void map(Backend& backend, Direction direction, const Samples& in, const AnyView& out,
             const ProgressCallback& progress) const override;
    void exchange(Archive& archive) override;

    /// The scores of rows that are no training rows, from their `n_neighbors` nearest.
    virtual Matrix<double> place(const NeighborIndex& training, const NeighborIndex::Query& query,
                                 std::span<const Neighbor> neighbors) const = 0;

    /// Sets the points from checked samples, and returns each row's point.
    std::vector<Index> take_points(Backend& backend, const Samples& samples);
    void standardize_points(const ProgressCallback& progress);

    /// Throws `DataError` unless there are more points than components.
    void check_room_for(Index components, Index rows) const;

    /// "5 rows", or "3 distinct rows (of 5)".
    std::string describe_points(Index rows) const;

    /// Each point's `query.count` nearest others. It notes their recall.
    std::vector<Neighbor> find_own_neighbors(const NeighborIndex& index, const NeighborIndex::Query& query);

    Index distinct_rows() const { return std::ssize(row_of_point); }
    bool is_scaled() const { return !standardization.mean.empty(); }
    std::span<const double> scores_of(Index point) const { return embedding.row(row_of_point[point]); }

    Standardization standardization;  ///< unless it is empty, `points` holds z-scores, in float64
    AnyMatrix points;                 ///< the distinct training rows
    Dtype dtype = Dtype::f64;         ///< that the training rows came in
    std::vector<Index> row_of_point;
    Matrix<double> embedding;  ///< of all the training rows
    Index n_neighbors = 0;
    Metric metric = Metric::euclidean;
    std::optional<double> search_recall;
};

template <>
struct StateOf<Embedding> {
    using Type = EmbeddingState;
};

}  // namespace lowdim::methods
