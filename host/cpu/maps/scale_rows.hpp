#pragma once

#include <span>
#include <vector>

#include "backend/formulas/column_scale.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::cpu {

/// A `Scaling` with each field in an array of its own, as vector loops want it.
struct ScalingArrays {
    std::vector<double> prescale;
    std::vector<double> origin;
    std::vector<double> offset;
    std::vector<double> gain;

    explicit ScalingArrays(const backend::Scaling& scaling);
};

/// Scales a tile, whose own first column is `first_column`, into `out`, on one thread. Returns whether all the results
/// are finite. A tile of any other type or layout is first converted in `out`, which stays in the cache.
template <Real P>
bool scale_tile(const ScalingArrays& scaling, backend::Direction direction, const Samples& tile, MatrixView<P> out,
                Index first_column);

/// Scales some whole rows of a block likewise, forward.
template <Real P>
void scale_rows(const ScalingArrays& scaling, const Samples& block, std::span<const Index> rows, MatrixView<P> out);

template <Real T>
bool all_finite(MatrixView<const T> tile, int threads = 1);

}  // namespace lowdim::cpu
