#include <cmath>
#include <numeric>

#include "backend/host_matrix.hpp"
#include "methods/checks.hpp"
#include "methods/lle/state.hpp"
#include "methods/neighbors/point_set.hpp"

namespace lowdim {

Matrix<double> methods::widened(backend::Backend& backend, const Samples& samples,
                                const std::optional<LinearMap>& scaling) {
    return backend.maps->gather(
        {samples, backend::Partition(samples.rows()), backend::Partition::kTraining,
         scaling ? scaling->scaling(backend::Direction::forward) : backend::Scaling(samples.columns())});
}

void methods::check_weights(std::span<const double> weights, Index row, double reg) {
    if (std::isfinite(weights.front())) return;
    throw NumericalError(
        fmt::format("the steps from row {} to its neighbours are linearly dependent, so a `reg` of {} "
                    "leaves their weights undecided: raise it",
                    row + 1, reg));
}

namespace {

using methods::LleState;
using methods::Neighbor;

[[noreturn]] void refuse_as_remote(Index row) {
    throw RowError(row, "is so far from the training rows that its distance overflows");
}

/// `queries` are scaled already, and in the precision of the points.
Matrix<double> place(backend::Backend& backend, const LleState& state, const Samples& queries,
                     const ProgressCallback& progress) {
    const Index count = state.n_neighbors;
    const methods::PointSet training(backend, state.points, progress);
    const std::vector<Neighbor> neighbors = training.nearest(count, queries);
    // A search that meets only infinite distances leaves places unfilled, and those have no row to weigh.
    const auto is_remote = [](const Neighbor& neighbor) { return neighbor.squared_distance > 1e280; };
    if (const auto remote = std::ranges::find_if(neighbors, is_remote); remote != neighbors.end())
        refuse_as_remote((remote - neighbors.begin()) / count);
    const Matrix<double> weights = training.weights(neighbors, state.reg, queries);

    Matrix<double> scores = backend::zeros<double>(queries.rows(), state.embedding.columns());
    for (Index row = 0; row < scores.rows(); ++row) {
        const std::span nearest = std::span(neighbors).subspan(row * count, count);
        const auto add = [&](Index k, double weight) {
            backend::add_multiple(scores.row(row), weight, state.embedding.row(state.row_of_point[nearest[k].row]));
        };
        if (nearest.front().squared_distance == 0) {
            add(0, 1);
            continue;
        }

        methods::check_weights(weights.row(row), row, state.reg);
        for (Index k = 0; k < count; ++k) add(k, weights(row, k));
    }
    return scores;
}

template <Real T>
Matrix<T> within_reach(backend::Backend& backend, Matrix<T> queries) {
    if (const auto cell = backend.on_host().statistics->find_non_finite(queries)) refuse_as_remote(cell->row);
    return queries;
}

/// The data takes the training rows' way: it is rounded to their precision, and then scaled.
Matrix<double> scores_of(backend::Backend& backend, const LleState& state, const Samples& data,
                         const ProgressCallback& progress) {
    if (data.dtype() == Dtype::f64 && state.dtype == Dtype::f32) {
        return scores_of(backend, state,
                         within_reach(backend, backend::copy_as<float>(methods::widened(backend, data, {}))), progress);
    }
    if (!state.scaling && data.dtype() == state.dtype) return place(backend, state, data, progress);
    return place(backend, state, within_reach(backend, methods::widened(backend, data, state.scaling)), progress);
}

template <Real T>
Matrix<T> transform_as(const Device& device, const Lle& model, MatrixView<const T> data,
                       const ProgressCallback& progress) {
    methods::check_view(device.backend(), data, "the input");
    methods::check_columns(data.columns, model.columns());
    Matrix<T> scores(0, model.n_components());
    if (data.rows > 0) {
        methods::check_finite(device.backend(), data);
        scores = backend::copy_as<T>(scores_of(device.backend(), model.state(), data, progress));
    }
    return data.memory == Memory::host ? std::move(scores) : device.upload(scores);
}

}  // namespace

Index Lle::rows() const { return state_->embedding.rows(); }
Index Lle::distinct_rows() const { return std::ssize(state_->row_of_point); }
Index Lle::columns() const { return Samples(state_->points).columns(); }
Index Lle::n_components() const { return state_->embedding.columns(); }
Index Lle::n_neighbors() const { return state_->n_neighbors; }
double Lle::reg() const { return state_->reg; }
bool Lle::standardized() const { return state_->scaling.has_value(); }
MatrixView<const double> Lle::embedding() const { return state_->embedding; }
std::span<const double> Lle::eigenvalues() const { return state_->eigenvalues; }
double Lle::reconstruction_error() const { return std::reduce(eigenvalues().begin(), eigenvalues().end()); }
double Lle::residual() const { return state_->residual; }
const Screening& Lle::screening() const { return state_->screening; }
const std::vector<std::string>& Lle::warnings() const { return state_->warnings; }

Matrix<float> Lle::transform(const Device& device, MatrixView<const float> data,
                             const ProgressCallback& progress) const {
    return transform_as(device, *this, data, progress);
}
Matrix<double> Lle::transform(const Device& device, MatrixView<const double> data,
                              const ProgressCallback& progress) const {
    return transform_as(device, *this, data, progress);
}

}  // namespace lowdim
