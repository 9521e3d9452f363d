// The rows of a block that are in one part.
#pragma once

#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {

/// Some rows of a block in device memory.
template <Real T>
struct PickedRows {
    MatrixView<const T> block;
    Index count = block.rows;
    const int* indices = nullptr;  ///< null for the first `count`

    LOWDIM_PORTABLE const T* operator[](Index i) const { return &block(indices != nullptr ? indices[i] : i, 0); }
};

/// Finds the rows of a block that are in one part.
class RowPicker {
public:
    RowPicker(Context& context, const Partition& partition, Index most_rows)
        : context_(context),
          partition_(partition),
          indices_(context, partition.parts() > 1 ? most_rows : 0),
          marks_(context, indices_.size()) {}

    /// The result serves work that is queued before the next call. The host waits for the count.
    template <Real T>
    PickedRows<T> pick(MatrixView<const T> block, Index first_row, int part) {
        if (partition_.parts() == 1) return {block};
        return {block, select(first_row, block.rows, part), indices_.data()};
    }

private:
    Index select(Index first_row, Index rows, int part);

    Context& context_;
    Partition partition_;
    Buffer<int> indices_;
    Buffer<bool> marks_;
};

/// Calls `visit(picked, done)` on each block's rows that are in the part, with the number of those before them.
template <Real T, class Visit>
void for_each_picked(Context& context, const ScaledPart& part, Index length, const Visit& visit) {
    RowPicker picker(context, part.partition, length);
    Index done = 0;
    for_each_block<T>(context, part.samples, length, [&](MatrixView<const T> block, Index first) {
        const PickedRows<T> picked = picker.pick(block, first, part.part);
        if (picked.count > 0) visit(picked, done);
        done += picked.count;
    });
}

}  // namespace lowdim::cuda
