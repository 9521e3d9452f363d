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

/// Scales each of `rows` into a row of `out`, on one thread. Returns whether all the results are finite.
template <Real In, Real Out>
bool scale_rows(const ScalingArrays& scaling, backend::Direction direction, std::span<const In* const> rows,
                MatrixView<Out> out);

}  // namespace lowdim::cpu
