#include "cpu/scale_rows.hpp"

#include <cmath>
#include <limits>

#include "cpu/vectorized.hpp"

namespace lowdim::cpu {
namespace {

using backend::Direction;

template <Direction Way, Real In, Real Out>
LOWDIM_VECTORIZED bool scale_loop(const ScalingArrays& scaling, std::span<const In* const> rows, MatrixView<Out> out) {
    const double* prescale = scaling.prescale.data();
    const double* origin = scaling.origin.data();
    const double* offset = scaling.offset.data();
    const double* gain = scaling.gain.data();
    int not_finite = 0;
    Out* to = out.data;
    for (const In* from : rows) {
#pragma omp simd reduction(| : not_finite)
        for (Index j = 0; j < out.columns; ++j) {
            const auto value =
                static_cast<Out>(backend::scaled<Way>(from[j], prescale[j], origin[j], offset[j], gain[j]));
            not_finite |= static_cast<int>(!(std::abs(value) <= std::numeric_limits<Out>::max()));
            to[j] = value;
        }
        to += out.stride;
    }
    return not_finite == 0;
}

}  // namespace

ScalingArrays::ScalingArrays(const backend::Scaling& scaling) {
    for (const backend::ColumnScale& column : scaling) {
        prescale.push_back(column.prescale);
        origin.push_back(column.origin);
        offset.push_back(column.offset);
        gain.push_back(column.gain);
    }
}

template <Real In, Real Out>
bool scale_rows(const ScalingArrays& scaling, Direction direction, std::span<const In* const> rows,
                MatrixView<Out> out) {
    return direction == Direction::forward ? scale_loop<Direction::forward>(scaling, rows, out)
                                           : scale_loop<Direction::backward>(scaling, rows, out);
}

template bool scale_rows(const ScalingArrays&, Direction, std::span<const float* const>, MatrixView<float>);
template bool scale_rows(const ScalingArrays&, Direction, std::span<const float* const>, MatrixView<double>);
template bool scale_rows(const ScalingArrays&, Direction, std::span<const double* const>, MatrixView<double>);

}  // namespace lowdim::cpu
