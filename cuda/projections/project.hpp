// What both kinds of random projection do around their products.
#pragma once

#include "cuda/maps/map_blocks.hpp"
#include "cuda/maps/scale_rows.hpp"

namespace lowdim::cuda {

/// Calls `product(z, results)` on blocks of scaled rows, all in device memory. Where no copy is needed, a block is
/// `most_rows`.
template <Real T, class Product>
void project_blocks(Context& context, const MapTask& task, const Buffer<ColumnScale>& scaling, Index most_rows,
                    const Product& product) {
    const auto out = std::get<MatrixView<T>>(task.out);
    const bool scales = scaling.size() > 0;
    const bool in_place = !scales && task.in.memory() == Memory::device && task.in.is<T>();
    const Index widest_copy = std::max(in_place ? 0 : task.in.columns(), out.memory == Memory::host ? out.columns : 0);
    const Index length =
        std::min(widest_copy > 0 ? block_rows<T>(context, out.rows, widest_copy) : out.rows, most_rows);
    const Index stride = device_stride<T>(task.in.columns());
    const Buffer<T> scaled(context, scales ? length * stride : 0);

    map_blocks<T>(context, task, length, [&](MatrixView<const T> block, MatrixView<T> to) {
        const MatrixView<T> z = scaled.view(block.rows, block.columns, stride);
        if (scales) scale_rows<T>(context, scaling.data(), Direction::forward, {block}, z);
        product(scales ? z : block, to);
    });
}

}  // namespace lowdim::cuda
