// How the CPU's sweeps walk over samples.
#pragma once

#include <algorithm>
#include <vector>

#include "backend/backend.hpp"

namespace lowdim::cpu {

/// Calls `visit(block, first_row)` on consecutive blocks. A view's are only short enough for progress to show.
template <Real T, class Visit>
void for_each_block(const backend::Rows<T>& rows, const Visit& visit) {
    constexpr Index kViewElements = Index{1} << 26;
    constexpr Index kSourceElements = Index{1} << 22;
    const MatrixView<const T> all = rows.view;
    const Index length = std::clamp<Index>((rows.source ? kSourceElements : kViewElements) / all.columns, 1, all.rows);
    Matrix<T> buffer(rows.source ? length : 0, all.columns);
    for (Index first = 0; first < all.rows; first += length) {
        const Index count = std::min(length, all.rows - first);
        if (rows.source) rows.source->read(first, buffer.view().slice_rows(0, count));
        visit(rows.source ? std::as_const(buffer).view().slice_rows(0, count) : all.slice_rows(first, count), first);
    }
}

/// Calls `visit(rows)` with the addresses of each block's rows that are in `part`.
template <Real T, class Visit>
void for_each_block(const backend::Rows<T>& rows, const backend::Partition& partition, int part, const Visit& visit) {
    std::vector<const T*> picked;
    for_each_block(rows, [&](MatrixView<const T> block, Index first) {
        picked.clear();
        for (Index row = 0; row < block.rows; ++row) {
            if (partition.part_of(first + row) == part) picked.push_back(block.row(row).data());
        }
        if (!picked.empty()) visit(std::span<const T* const>(picked));
    });
}

}  // namespace lowdim::cpu
