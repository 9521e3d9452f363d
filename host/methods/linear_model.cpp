#include "lowdim/linear_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "backend/host_matrix.hpp"
#include "methods/checks.hpp"
#include "methods/projection/projection.hpp"
#include "methods/stage.hpp"

namespace lowdim {

namespace {

using backend::Direction;
using methods::LinearMap;

template <Real T>
void check_input(backend::Backend& backend, const LinearMap& map, Direction direction, MatrixView<const T> in) {
    methods::check_view(backend, in, "the input");
    methods::check_columns(in.columns, map.input_columns(direction));
}

[[noreturn]] void explain_non_finite(backend::Backend& backend, const Samples& input, const Samples& result) {
    methods::check_finite(backend, input);
    throw RowError(backend.nearest_to(result).statistics->find_non_finite(result).value_or(backend::Cell()).row,
                   input.dtype() == Dtype::f32
                       ? "is so large for this model that its result overflows float32; `dtype` f64 has room for it"
                       : "is so large for this model that its result overflows float64");
}

/// Whether two views share an element. Views of one stride may interleave, as the halves of a wider matrix do.
template <Real T>
bool overlap(MatrixView<const T> a, MatrixView<const T> b) {
    if (std::less()(b.data, a.data)) std::swap(a, b);
    const auto apart = static_cast<Index>(
        (reinterpret_cast<std::uintptr_t>(b.data) - reinterpret_cast<std::uintptr_t>(a.data)) / sizeof(T));
    if (a.columns == 0 || b.columns == 0 || apart >= (a.rows - 1) * a.stride + a.columns) return false;
    return a.stride != b.stride || apart % a.stride < a.columns || apart % a.stride + b.columns > a.stride;
}

/// These two return whether every value was finite.
template <Real T>
bool project(backend::Backend& backend, const LinearMap& map, MatrixView<const T> in, MatrixView<T> out,
             const ProgressCallback& progress) {
    const auto report = [&](double share) {
        methods::report(progress, {"scores", static_cast<Index>(share * static_cast<double>(in.rows)), in.rows});
    };
    const backend::Scaling scaling = map.mean.empty() ? backend::Scaling() : map.scaling(Direction::forward);
    return map.projection->projector(backend, kDtypeOf<T>)->apply(backend::ProjectionTask<T>{scaling, in, out, report});
}

template <Real T>
bool multiply(backend::Backend& backend, const LinearMap& map, Direction direction, MatrixView<const T> in,
              MatrixView<T> out, const ProgressCallback& progress) {
    backend::RowMap row_map{direction, {}, {}, [&](Index done) {
                                methods::report(progress, {"scores", done, out.rows});
                            }};
    Matrix<T> origin;
    if (in.columns == 0) {  // a network with no nodes decodes every row to z = 0
        origin = backend::zeros<T>(out.rows, out.columns);
        in = origin;
    } else if (map.encoder || map.projection) {
        row_map.weights = map.weights(backend, direction);
    }
    row_map.scaling = map.scaling(direction);  // after the weights, which say so if the model is too large
    return backend.maps->apply(row_map, in, out);
}

template <Real T>
void apply(const Device& device, const LinearMap& map, Direction direction, MatrixView<const T> in, MatrixView<T> out,
           const ProgressCallback& progress = {}) {
    backend::Backend& backend = device.backend();
    check_input(backend, map, direction, in);
    methods::check_view(backend, out, "the output");
    if (out.rows != in.rows || out.columns != map.output_columns(direction)) {
        throw InvalidArgument(fmt::format("the output is {} × {}, but must be {} × {}", out.rows, out.columns, in.rows,
                                          map.output_columns(direction)));
    }
    if (out.rows == 0) return;
    if (out.columns == 0) return methods::check_finite(backend, in);  // no score would show it
    if (overlap<T>(in, out)) throw InvalidArgument("the output overlaps the input, which is never written to");

    // A weight costs a product and a sum, and a sparse one a sum where it is not 0.
    const double per_weight =
        map.projection && direction == Direction::forward ? map.projection->recipe().density.value_or(2) : 2;
    const double per_value = map.encoder || map.projection ? per_weight * static_cast<double>(out.columns) : 0;
    methods::Stage stage(backend, "scores", methods::sweep_of(backend, in, per_value));
    stage.work.bytes += methods::sweep_of(backend, out).bytes;
    stage.work.transferred += methods::sweep_of(backend, out).transferred;
    const bool finite = map.projection && direction == Direction::forward
                            ? project(backend, map, in, out, progress)
                            : multiply(backend, map, direction, in, out, progress);
    if (!finite) explain_non_finite(backend, in, out);
}

template <Real T>
Matrix<T> apply(const Device& device, const LinearMap& map, Direction direction, MatrixView<const T> in,
                const ProgressCallback& progress = {}) {
    check_input(device.backend(), map, direction, in);
    const Index columns = map.output_columns(direction);
    Matrix<T> out = in.memory == Memory::host ? Matrix<T>(in.rows, columns) : device.allocate<T>(in.rows, columns);
    apply(device, map, direction, in, out.view(), progress);
    return out;
}

}  // namespace

Index LinearModel::columns() const { return map_->input_columns(Direction::forward); }
Index LinearModel::n_components() const { return map_->output_columns(Direction::forward); }
const Screening& LinearModel::screening() const { return map_->screening; }
std::span<const double> LinearModel::mean() const { return map_->mean; }
std::span<const double> LinearModel::deviation() const { return map_->deviation; }
std::span<const double> LinearModel::scale() const { return map_->scale; }

Matrix<float> LinearModel::transform(const Device& device, MatrixView<const float> data,
                                     const ProgressCallback& progress) const {
    return apply(device, *map_, Direction::forward, data, progress);
}
Matrix<double> LinearModel::transform(const Device& device, MatrixView<const double> data,
                                      const ProgressCallback& progress) const {
    return apply(device, *map_, Direction::forward, data, progress);
}
void LinearModel::transform(const Device& device, MatrixView<const float> data, MatrixView<float> scores,
                            const ProgressCallback& progress) const {
    apply(device, *map_, Direction::forward, data, scores, progress);
}
void LinearModel::transform(const Device& device, MatrixView<const double> data, MatrixView<double> scores,
                            const ProgressCallback& progress) const {
    apply(device, *map_, Direction::forward, data, scores, progress);
}

Matrix<float> LinearModel::inverse_transform(const Device& device, MatrixView<const float> scores) const {
    return apply(device, *map_, Direction::backward, scores);
}
Matrix<double> LinearModel::inverse_transform(const Device& device, MatrixView<const double> scores) const {
    return apply(device, *map_, Direction::backward, scores);
}
void LinearModel::inverse_transform(const Device& device, MatrixView<const float> scores,
                                    MatrixView<float> data) const {
    apply(device, *map_, Direction::backward, scores, data);
}
void LinearModel::inverse_transform(const Device& device, MatrixView<const double> scores,
                                    MatrixView<double> data) const {
    apply(device, *map_, Direction::backward, scores, data);
}

std::vector<double> LinearModel::reconstruction_error(const Device& device, const Samples& samples) const {
    backend::Backend& backend = device.backend();
    methods::check_reachable(backend, samples);
    methods::check_columns(samples.columns(), columns());
    if (samples.rows() == 0) return {};
    if (!map_->encoder && !map_->projection) {
        methods::check_finite(backend, samples);
        return std::vector<double>(samples.rows());
    }

    // A row of zeros stands in for a network with no nodes.
    const Matrix<double> nothing = backend::zeros<double>(n_components() > 0 ? 0 : 1, columns());
    const auto weights = [&](Direction direction) {
        return n_components() > 0 ? map_->weights(backend, direction) : backend::Weights{nothing};
    };
    const backend::Weights decoder = weights(Direction::backward);
    std::vector<double> errors =
        backend.maps->errors(samples, map_->scaling(Direction::forward), weights(Direction::forward), decoder);
    if (!std::ranges::all_of(errors, [](double error) { return std::isfinite(error); }))
        explain_non_finite(backend, samples, MatrixView<const double>{errors.data(), samples.rows(), 1});
    return errors;
}

}  // namespace lowdim
