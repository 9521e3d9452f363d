// What a `GapModel` does to rows.
#pragma once

#include "core/archive.hpp"
#include "methods/gaps/cells.hpp"

namespace lowdim::methods {

inline MatrixView<const double> loadings_of(const GapModel& model) {
    return {model.loadings.data(), model.columns(), model.factors()};
}

/// One sweep of `Gaps::expect`. The model's means and noise scale the rows.
backend::GapSums expect(Backend& backend, const GapModel& model, const Samples& samples,
                        std::span<const double> weights, backend::GapTask::Sums sums, MatrixView<double> scores = {},
                        const ProgressCallback& progress = {});

/// Each row's expected factors, and one entry more.
Matrix<double> scores_of(Backend& backend, const GapModel& model, const Samples& samples);

inline double expected_cell(const GapModel& model, Index column, std::span<const double> scores) {
    const auto factors = std::ssize(scores) - 1;
    return model.mean[column] + dot(std::span(model.loadings).subspan(column * factors, factors), scores);
}

/// The rows, with each gap as the model and its row's factors say.
Samples with_expected_gaps(Backend& backend, const GapModel& model, const Samples& samples, Matrix<double> scores);

/// The rows, with the gaps drawn at random from what the model expects of them. Unlike expected values, these have as
/// much noise as the cells have.
Samples with_drawn_gaps(Backend& backend, const GapModel& model, const Samples& samples, std::uint64_t seed);

/// `GapModel::fill`.
Samples filled(Backend& backend, const GapModel& model, const Samples& samples);

void exchange_gap_model(Archive& archive, GapModel& model, Index columns);

}  // namespace lowdim::methods
