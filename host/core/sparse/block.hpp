// The one form in which sweeps see sparse rows, whatever form they came in.
#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "core/parallel.hpp"
#include "lowdim/sparse/view.hpp"

namespace lowdim {

using SparseColumn = std::int32_t;
inline constexpr Index kMostSparseColumns = std::numeric_limits<SparseColumn>::max();

/// One row, while it is being made.
struct SparseRow {
    Index size() const { return std::ssize(columns); }
    void add(Index column, double value) {
        columns.push_back(static_cast<SparseColumn>(column));
        values.push_back(value);
    }
    void resize(Index size) {
        columns.resize(size);
        values.resize(size);
    }

    /// Sorts by column, and adds up the entries that share one.
    void canonicalize();

    /// Turns a whole row in `values`, with no `columns` yet, into its entries.
    void drop_zeros();

    /// Moves column j to `places[j]`, or leaves it out if that is negative.
    void move_columns(std::span<const SparseColumn> places);

    std::vector<SparseColumn> columns;
    std::vector<double> values;
};

/// Consecutive CSR rows in host memory. Each one's columns rise, and are in range.
struct SparseBlock {
    Index rows() const { return std::ssize(starts) - 1; }
    Index entries() const { return starts.back() - starts.front(); }
    SparseBlock slice(Index first, Index count) const {
        return {starts.subspan(first, count + 1), columns, values, dtype, owner};
    }

    /// Calls `function` with the values, as a pointer of their type.
    auto with_values(const auto& function) const {
        return dtype == Dtype::f32 ? function(static_cast<const float*>(values))
                                   : function(static_cast<const double*>(values));
    }

    void copy_row(Index row, SparseRow& to) const;

    /// The place of the first value that is NaN or infinite, and the row that has a place.
    std::optional<Index> find_non_finite() const;
    Index row_of(Index at) const { return std::ranges::upper_bound(starts, at) - starts.begin() - 1; }

    /// Calls `work(worker, begin, end)` on a fixed stretch of rows for each worker, with even shares of the entries.
    void share_out(int workers, const std::function<void(int, Index, Index)>& work) const;

    std::span<const Index> starts;  ///< which need not start at 0
    const SparseColumn* columns = nullptr;
    const void* values = nullptr;
    Dtype dtype = Dtype::f64;
    std::shared_ptr<const void> owner{};
};

/// A block that owns its arrays, which are still to be filled.
struct NewBlock {
    NewBlock(std::vector<Index> starts, Dtype dtype);

    SparseColumn* columns;
    void* values;
    SparseBlock block;
};

/// The block whose rows `fill(row, entries)` gives, on several threads at once. `entries` starts empty, and `work` is
/// about the number of values that all the calls handle.
SparseBlock build_block(Index rows, Dtype dtype, Index work, int threads,
                        const std::function<void(Index row, SparseRow& entries)>& fill);

/// The entries in a block of rows with so many columns: enough to repay a step for each column.
constexpr Index block_entries(Index columns) { return std::max(Index{1} << 20, 8 * columns); }

/// How many of the rows that have these starts make a block: at least one, and else within `entries`.
inline Index rows_within(std::span<const Index> starts, Index entries) {
    constexpr Index kMostRows = 1 << 16;
    starts = starts.first(std::min(std::ssize(starts), kMostRows + 1));
    return std::max<Index>(std::ranges::upper_bound(starts, starts.front() + entries) - starts.begin() - 1, 1);
}

}  // namespace lowdim
