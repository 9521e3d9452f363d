#pragma once

#include "graph/neighbor_index.hpp"
#include "lowdim/lle.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

inline constexpr double kLargestReg = 1e6;

struct LleState final : ModelState {
    std::string_view kind() const override { return "lle"; }
    Index columns() const override { return Samples(points).columns(); }
    Index n_components() const override { return embedding.columns(); }
    double operations(Index rows, Direction /*direction*/) const override {
        return search_operations(rows, std::ssize(row_of_point), columns());
    }
    void map(Backend& backend, Direction direction, const Samples& in, const AnyView& out,
             const ProgressCallback& progress) const override;
    void exchange(Archive& archive) override;

    bool is_scaled() const { return !standardization.mean.empty(); }

    /// The samples in float64 on the host, after the standardization.
    Matrix<double> scaled(Backend& backend, const Samples& samples) const;

    /// What is wrong with a row whose weights are not finite.
    std::string why_no_weights() const;

    Standardization standardization;  ///< unless it is empty, `points` holds z-scores, in float64
    AnyMatrix points;                 ///< the distinct training rows
    Dtype dtype = Dtype::f64;         ///< that the training rows came in
    std::vector<Index> row_of_point;
    Matrix<double> embedding;  ///< of all the training rows
    std::vector<double> eigenvalues;
    Index n_neighbors = 0;
    double reg = 0;
    double residual = 0;
};

}  // namespace lowdim::methods
