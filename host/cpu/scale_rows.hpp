#pragma once

#include <span>
#include <vector>

#include "backend/column_scale.hpp"

namespace lowdim::cpu {

/// A `Scaling` with each field in an array of its own, as vector loops want it.
struct ScalingArrays {
    std::vector<double> prescale;
    std::vector<double> origin;
    std::vector<double> offset;
    std::vector<double> gain;

    explicit ScalingArrays(const backend::Scaling& scaling);
};

/// Scales `rows` into `out`, on one thread. Returns whether all the results are finite.
template <Real In, Real Out>
bool scale_rows(const ScalingArrays& scaling, std::span<const In* const> rows, MatrixView<Out> out);

/// The same in either direction, for a tile whose own first column is `first_column`.
template <Real In, Real Out>
bool scale_tile(const ScalingArrays& scaling, backend::Direction direction, MatrixView<const In> tile,
                MatrixView<Out> out, Index first_column);

template <Real T>
bool all_finite(MatrixView<const T> tile, int threads = 1);

}  // namespace lowdim::cpu
