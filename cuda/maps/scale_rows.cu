#include "cuda/maps/scale_rows.hpp"
#include "cuda/tiling.cuh"

namespace lowdim::cuda {
namespace {

/// Tiled as in tiling.cuh.
template <Direction Way, Real In, Real Out>
__global__ void __launch_bounds__(kTileThreads)
    scale(const ColumnScale* scaling, PickedRows<In> rows, MatrixView<Out> out, bool aligned, Flag* not_finite) {
    constexpr int kSize = kPackSize<In>;
    const OwnColumns<kSize> columns(out.columns, aligned);
    ColumnScale own[kSize];
#pragma unroll
    for (int k = 0; k < kSize; ++k) {
        if (columns.has(k)) own[k] = scaling[columns[k]];
    }

    bool finite = true;
    for_each_own_row(rows, columns, [&](Index row, const Pack<In, kSize>& in) {
        Pack<Out, kSize> result;
#pragma unroll
        for (int k = 0; k < kSize; ++k) {
            result.values[k] =
                static_cast<Out>(scaled<Way>(in.values[k], own[k].prescale, own[k].origin, own[k].offset, own[k].gain));
            finite &= isfinite(result.values[k]);
        }
        columns.store(&out(row, 0), result);
    });
    if (!finite && not_finite != nullptr) *not_finite = 1;
}

}  // namespace

template <Real In, Real Out>
void scale_rows(Context& context, const ColumnScale* scaling, Direction direction, const PickedRows<In>& rows,
                MatrixView<Out> out, Flag* not_finite) {
    const bool aligned = allows_wide_access(rows.block) && allows_wide_access(out);
    const auto kernel =
        direction == Direction::forward ? scale<Direction::forward, In, Out> : scale<Direction::backward, In, Out>;
    launch(context, "scale", kernel, tile<In>(context, rows.count, out.columns), scaling, rows, out, aligned,
           not_finite);
}

template void scale_rows(Context&, const ColumnScale*, Direction, const PickedRows<float>&, MatrixView<float>, Flag*);
template void scale_rows(Context&, const ColumnScale*, Direction, const PickedRows<float>&, MatrixView<double>, Flag*);
template void scale_rows(Context&, const ColumnScale*, Direction, const PickedRows<double>&, MatrixView<double>, Flag*);

}  // namespace lowdim::cuda
