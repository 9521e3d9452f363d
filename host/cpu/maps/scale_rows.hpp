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

    /// The same in float32, as z = ((x − high) − low) · gain. They are empty if a column is near float32's limits.
    struct {
        std::vector<float> high;
        std::vector<float> low;
        std::vector<float> gain;
    } narrow;

    ScalingArrays() = default;
    explicit ScalingArrays(const backend::Scaling& scaling);

    bool empty() const { return gain.empty(); }
};

/// Scales a tile, whose own first column is `first_column`, into `out`, on one thread. Returns whether all the results
/// are finite. A tile of any other type or layout is first converted in `out`, which stays in the cache.
template <Real P>
bool scale_tile(const ScalingArrays& scaling, backend::Direction direction, const Samples& tile, MatrixView<P> out,
                Index first_column);

/// Scales a tile forward, if the scaling is not empty, for a product in the precision of `P`. That rounds anyway, so
/// float32 is scaled in float32, to within two ulps of the result.
template <Real P>
void scale_factor(const ScalingArrays& scaling, const Samples& tile, MatrixView<P> out, Index first_column);

/// `scale_factor` of the columns from `first_column` on, with every thread.
template <Real P>
void scale_panel(const ScalingArrays& scaling, const Samples& rows, Index first_column, MatrixView<P> out, int threads);

/// Scales some whole rows of a block likewise, forward.
template <Real P>
void scale_rows(const ScalingArrays& scaling, const Samples& block, std::span<const Index> rows, MatrixView<P> out);

template <Real T>
bool all_finite(MatrixView<const T> tile, int threads = 1);

}  // namespace lowdim::cpu
