// What both kinds of random projection do around their products.
#pragma once

#include "cuda/map_blocks.hpp"
#include "cuda/scale_rows.hpp"

namespace lowdim::cuda {

/// Calls `product(z, results, not_finite)` on blocks of scaled rows, all in device memory, and returns whether that
/// flag stayed 0. Where no copy is needed, the block is all the rows.
template <Real T, class Product>
bool project_blocks(Context& context, const backend::ProjectionTask<T>& task, const Product& product) {
    const bool scales = !task.scaling.empty();
    const bool to_host = task.out.memory == Memory::host;
    const Index widest_copy =
        std::max(scales || task.in.memory == Memory::host ? task.in.columns : 0, to_host ? task.out.columns : 0);
    const Index length = widest_copy > 0 ? block_rows<T>(context, task.in.rows, widest_copy) : task.in.rows;
    const Index stride = device_stride<T>(task.in.columns);
    const Buffer<backend::ColumnScale> scaling(context, task.scaling);
    const Buffer<T> scaled(context, scales ? length * stride : 0);
    return map_blocks<T>(context, task.in, task.out, length,
                         [&](MatrixView<const T> block, Index first, MatrixView<T> to, int* not_finite) {
                             task.report(static_cast<double>(first) / static_cast<double>(task.in.rows));
                             const MatrixView<T> z = scaled.view(block.rows, block.columns, stride);
                             if (scales)
                                 scale_rows<T>(context, scaling.data(), backend::Direction::forward, {block}, z);
                             product(scales ? z : block, to, not_finite);
                         });
}

}  // namespace lowdim::cuda
