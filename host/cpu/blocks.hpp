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
    const Index columns = rows.view.columns;
    const Index source_elements = std::clamp(2048 * columns, Index{1} << 19, Index{1} << 22);
    rows.for_each_block(std::max<Index>((rows.source ? source_elements : kViewElements) / columns, 1), visit);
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
