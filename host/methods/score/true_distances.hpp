#pragma once

#include "graph/neighbor_index.hpp"
#include "lowdim/neighbors/score.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

/// The rows that are marked, as a source, which is sparse if the samples are.
Samples marked_rows(Backend& backend, const Samples& samples, std::vector<bool> marks);

/// Distances from some rows of the data, the queries, to all of them. The data may be sparse or streamed, and is never
/// copied: a distance is a key that comes from float64 products, and keys that lie within their rounding tie.
class TrueDistances {
public:
    /// `queries` rise. The data is first put through `scaling`, unless that is empty.
    TrueDistances(Backend& backend, Samples data, const Standardization& scaling, Metric metric,
                  std::span<const Index> queries, ProgressCallback progress);

    /// For each query, two limits for each of its neighbours in `lists`. Keys between those tie with the neighbour's.
    Matrix<double> ties_of(std::span<const Neighbor> lists) const;

    /// For each of a query's limits, the other rows whose keys are below it.
    Matrix<double> count_below(Matrix<double> limits) const;

    /// For each query, the `count` least keys of the other rows, rising.
    Matrix<double> least_keys(Index count) const;

private:
    /// z, and its products with the queries'.
    struct Products final : LinearState {
        std::string_view kind() const override { return "products"; }
        Index n_components() const override { return queries.rows(); }
        std::optional<backend::Weights> weights(Backend& /*backend*/, Direction /*direction*/) const override {
            return {{queries}};
        }
        void exchange(Archive& /*archive*/) override {}

        Matrix<double> queries;
    };

    /// A row's key is offset − factor · product.
    struct KeyRule {
        double offset;
        double factor;
    };

    KeyRule rule_for(double squared_length) const;
    double rounding_of(double squared_length, Index query) const;
    void scale(std::span<double> row) const;
    std::vector<double> squared_lengths(const Samples& rows) const;

    /// Calls `visit(query, key)` for each other row. Each query stays with one thread.
    void sweep(const auto& visit) const;

    Backend& backend_;
    Samples data_;
    Metric metric_;
    std::span<const Index> queries_;
    ProgressCallback progress_;
    Products products_;
    std::vector<double> query_lengths_;
};

}  // namespace lowdim::methods
