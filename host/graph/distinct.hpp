// Rows that are equal. 0 and −0 are.
#pragma once

#include <vector>

#include "lowdim/samples.hpp"

namespace lowdim::graph {

/// Finds rows by their values. All rows are host views in one precision.
class RowTable {
public:
    static constexpr Index kAbsent = -1;

    /// The rows must outlive it.
    explicit RowTable(Samples rows);

    /// For each of its own rows, or of these, the first of its own that equals it.
    const std::vector<Index>& first_copies() const { return first_copies_; }
    std::vector<Index> find(const Samples& wanted) const;

private:
    template <Real T>
    std::size_t slot_of(std::span<const T> row) const;

    Samples rows_;
    int bits_;
    std::vector<Index> slots_;  ///< open, and at most half full: a node for each row would take longer than its search
    std::vector<Index> first_copies_;
};

/// A copy of these rows of a host view.
AnyMatrix rows_at(const Samples& all, std::span<const Index> rows);

/// A matrix's distinct rows, in the order in which each first appears.
struct DistinctRows {
    AnyMatrix points;
    std::vector<Index> point_of_row;
    std::vector<Index> row_of_point;  ///< the first
};

/// `rows` is on the host.
DistinctRows distinct_rows(AnyMatrix rows);

}  // namespace lowdim::graph
