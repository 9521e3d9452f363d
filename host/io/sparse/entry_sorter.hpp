#pragma once

#include "io/bytes/spool.hpp"
#include "io/sparse/budget.hpp"

namespace lowdim::io {

struct Entry {
    SparseColumn row;
    SparseColumn column;
    double value;
};

/// Turns entries that come in any order into rows, however many they are. It keeps them in runs that are each sorted by
/// row, on disk once its memory is spent, and a block of rows is gathered from all the runs.
class EntrySorter {
public:
    explicit EntrySorter(const Budget& budget);

    void add(Index row, Index column, double value) {
        pending_.push_back({static_cast<SparseColumn>(row), static_cast<SparseColumn>(column), value});
        if (pending_.size() >= capacity_) end_run();
    }

    /// Every entry must lie within this shape, after `shift` is added to its column. The rows are slow to read, and so
    /// are to be `stored`.
    Samples finish(Index rows, Index columns, Dtype dtype, Index shift = 0);

private:
    void end_run();

    Budget budget_;
    std::size_t capacity_;
    std::vector<Entry> pending_;
    std::shared_ptr<Spool> spool_;
    std::vector<Index> run_ends_;
    std::vector<Index> counts_;  ///< of each row
};

/// The transpose of sparse rows, from one sweep, and as `finish` gives it.
Samples transpose_of(const Samples& rows, const Budget& budget);

}  // namespace lowdim::io
