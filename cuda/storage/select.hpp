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

    PickedRows slice(Index first, Index rows) const {
        return indices != nullptr ? PickedRows{block, rows, indices + first}
                                  : PickedRows{block.slice_rows(first, rows)};
    }
};

/// Sorts the rows of a block into their parts. The host does that, while the GPU works on the block before: it needs
/// each part's count, and would else have to wait for it.
class RowPicker {
public:
    RowPicker(Context& context, const Partition& partition, Index most_rows);

    /// The result serves work that is queued before the next block is picked from.
    template <Real T>
    PickedRows<T> pick(MatrixView<const T> block, Index first_row, int part) {
        if (partition_.parts() == 1) return {block};
        if (std::exchange(sorted_from_, first_row) != first_row) sort(first_row, block.rows);
        return {block, starts_[part + 1] - starts_[part], indices_.data() + starts_[part]};
    }

private:
    void sort(Index first_row, Index rows);

    Partition partition_;
    Buffer<int> indices_;
    std::array<Index, 4> starts_{};
    Index sorted_from_ = -1;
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
