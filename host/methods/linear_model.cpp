#include "lowdim/linear_model.hpp"

#include <functional>

#include "backend/host_matrix.hpp"
#include "methods/checks.hpp"
#include "methods/linear_map.hpp"
#include "methods/moments.hpp"

namespace lowdim {

methods::LinearMap::LinearMap(const backend::PartMoments& moments, std::optional<Weights> matrices)
    : scaling(standardizing(moments)), weights(std::move(matrices)) {
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        const bool constant = scaling[j].gain == 0;
        if (constant) scaling[j].gain = 1;
        mean.push_back(mean_of(moments, j));
        scale.push_back(constant ? 1 : deviation_of(moments, j));
    }
}

namespace {

using backend::Direction;
using methods::LinearMap;

Index data_columns(const LinearMap& map) { return std::ssize(map.scaling); }
Index score_columns(const LinearMap& map) { return map.weights ? map.weights->encoder.rows() : data_columns(map); }

Index output_columns(const LinearMap& map, Direction direction) {
    return direction == Direction::forward ? score_columns(map) : data_columns(map);
}

template <Real T>
void check_input(backend::Backend& backend, const LinearMap& map, Direction direction, MatrixView<const T> in) {
    methods::check_view(backend, in, "the input");
    const Index expected = direction == Direction::forward ? data_columns(map) : score_columns(map);
    if (in.columns != expected) {
        throw InvalidArgument(fmt::format("the input has {} columns, but the model takes {}", in.columns, expected));
    }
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

    backend::RowMap row_map{direction, map.scaling, {}};
    if (direction == Direction::backward) {
        for (backend::ColumnScale& column : row_map.scaling) column = column.inverted();
    }
    Matrix<T> origin;
    if (in.columns == 0) {  // a network with no nodes decodes every row to z = 0
        origin = backend::zeros<T>(out.rows, out.columns);
        in = origin;
    } else if (map.weights) {
        row_map.weights = direction == Direction::forward ? map.weights->encoder.view() : map.weights->decoder.view();
    }

    if (backend.maps->apply(row_map, in, out)) return;
    methods::check_finite(backend, in);
    throw DataError(
        fmt::format("a row lies so far from the fitted data that its result overflows float{}", 8 * sizeof(T)));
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
Index LinearModel::components() const { return score_columns(*map_); }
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

}  // namespace lowdim
