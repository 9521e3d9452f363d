#include "lowdim/linear_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "backend/host_matrix.hpp"
#include "methods/checks.hpp"
#include "methods/linear_map.hpp"

namespace lowdim {

namespace {

using backend::Direction;
using methods::LinearMap;

Index data_columns(const LinearMap& map) { return std::ssize(map.mean); }
Index score_columns(const LinearMap& map) { return map.encoder ? map.encoder->rows() : data_columns(map); }

Index output_columns(const LinearMap& map, Direction direction) {
    return direction == Direction::forward ? score_columns(map) : data_columns(map);
}

void check_columns(const LinearMap& map, Direction direction, Index columns) {
    const Index expected = direction == Direction::forward ? data_columns(map) : score_columns(map);
    if (columns != expected) {
        throw InvalidArgument(fmt::format("the input has {} columns, but the model takes {}", columns, expected));
    }
}

template <Real T>
void check_input(backend::Backend& backend, const LinearMap& map, Direction direction, MatrixView<const T> in) {
    methods::check_view(backend, in, "the input");
    check_columns(map, direction, in.columns);
}

[[noreturn]] void explain_non_finite(backend::Backend& backend, const Samples& input) {
    methods::check_finite(backend, input);
    throw DataError(fmt::format("a row lies so far from the fitted data that its result overflows float{}",
                                input.dtype() == Dtype::f32 ? 32 : 64));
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

template <Real T>
void apply(const Device& device, const LinearMap& map, Direction direction, MatrixView<const T> in, MatrixView<T> out) {
    backend::Backend& backend = device.backend();
    check_input(backend, map, direction, in);
    methods::check_view(backend, out, "the output");
    if (out.rows != in.rows || out.columns != output_columns(map, direction)) {
        throw InvalidArgument(fmt::format("the output is {} × {}, but must be {} × {}", out.rows, out.columns, in.rows,
                                          output_columns(map, direction)));
    }
    if (out.rows == 0 || out.columns == 0) return;
    if (overlap<T>(in, out)) throw InvalidArgument("the output overlaps the input, which is never written to");

    backend::RowMap row_map{direction, map.scaling(direction), {}};
    Matrix<T> origin;
    if (in.columns == 0) {  // a network with no nodes decodes every row to z = 0
        origin = backend::zeros<T>(out.rows, out.columns);
        in = origin;
    } else if (map.encoder) {
        row_map.weights = map.weights(direction);
    }
    if (!backend.maps->apply(row_map, in, out)) explain_non_finite(backend, in);
}

template <Real T>
Matrix<T> apply(const Device& device, const LinearMap& map, Direction direction, MatrixView<const T> in) {
    check_input(device.backend(), map, direction, in);
    const Index columns = output_columns(map, direction);
    Matrix<T> out = in.memory == Memory::host ? Matrix<T>(in.rows, columns) : device.allocate<T>(in.rows, columns);
    apply(device, map, direction, in, out.view());
    return out;
}

}  // namespace

Index LinearModel::columns() const { return data_columns(*map_); }
Index LinearModel::n_components() const { return score_columns(*map_); }
std::span<const double> LinearModel::mean() const { return map_->mean; }
std::span<const double> LinearModel::scale() const { return map_->scale; }

Matrix<float> LinearModel::transform(const Device& device, MatrixView<const float> data) const {
    return apply(device, *map_, Direction::forward, data);
}
Matrix<double> LinearModel::transform(const Device& device, MatrixView<const double> data) const {
    return apply(device, *map_, Direction::forward, data);
}
void LinearModel::transform(const Device& device, MatrixView<const float> data, MatrixView<float> scores) const {
    apply(device, *map_, Direction::forward, data, scores);
}
void LinearModel::transform(const Device& device, MatrixView<const double> data, MatrixView<double> scores) const {
    apply(device, *map_, Direction::forward, data, scores);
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
    check_columns(*map_, Direction::forward, samples.columns());
    if (samples.rows() == 0) return {};
    if (!map_->encoder) {
        methods::check_finite(backend, samples);
        return std::vector<double>(samples.rows());
    }

    const Matrix<double> nothing = backend::zeros<double>(1, columns());  // stands in for a network with no nodes
    const auto weights = [&](Direction direction) {
        return n_components() > 0 ? map_->weights(direction) : backend::Weights{nothing};
    };
    std::vector<double> errors = backend.maps->errors(samples, map_->scaling(Direction::forward),
                                                      weights(Direction::forward), weights(Direction::backward));
    if (!std::ranges::all_of(errors, [](double error) { return std::isfinite(error); }))
        explain_non_finite(backend, samples);
    return errors;
}

}  // namespace lowdim
