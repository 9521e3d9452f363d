#include "io/sparse/entry_sorter.hpp"

#include <cstring>
#include <numeric>

namespace lowdim::io {
namespace {

/// A stable sort, by counting.
void sort_by_row(std::vector<Entry>& entries) {
    if (std::ranges::is_sorted(entries, {}, &Entry::row)) return;
    const auto [least, most] = std::ranges::minmax(entries, {}, &Entry::row);
    std::vector<Index> next(Index{most.row} - least.row + 2);
    for (const Entry& entry : entries) ++next[entry.row - least.row + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Entry> sorted(entries.size());
    for (const Entry& entry : entries) sorted[next[entry.row - least.row]++] = entry;
    entries.swap(sorted);
}

struct Runs {
    /// The entries of the rows from `first` to `end`, by row.
    std::vector<Entry> gather(Index first, Index end) const {
        std::vector<Entry> entries;
        for (std::size_t run = 0; run < ends.size(); ++run) {
            const Index begin = find(run, first);
            const std::size_t count = find(run, end) - begin;
            entries.resize(entries.size() + count);
            read(begin, std::span(entries).last(count));
        }
        sort_by_row(entries);
        return entries;
    }

    /// The place of a run's first entry in this row or a later one.
    Index find(std::size_t run, Index row) const {
        const auto is_before = [&](Index place) {
            Entry entry{};
            read(place, {&entry, 1});
            return entry.row < row;
        };
        Index low = run > 0 ? ends[run - 1] : 0;
        Index high = ends[run];
        if (!is_before(low)) return low;
        if (is_before(high - 1)) return high;
        while (high - low > 1) (is_before(std::midpoint(low, high)) ? low : high) = std::midpoint(low, high);
        return high;
    }

    void read(Index place, std::span<Entry> to) const {
        spool->read(place * sizeof(Entry), {reinterpret_cast<char*>(to.data()), to.size_bytes()});
    }

    std::shared_ptr<const Spool> spool;
    std::vector<Index> ends;
};

}  // namespace

EntrySorter::EntrySorter(const Budget& budget)
    : budget_(budget),
      capacity_(std::clamp<std::size_t>(budget.memory / 8 / sizeof(Entry), 1 << 12, 1 << 22)),
      spool_(std::make_shared<Spool>(budget.memory / 4)) {}

void EntrySorter::end_run() {
    if (pending_.empty()) return;
    sort_by_row(pending_);
    counts_.resize(std::max<std::size_t>(counts_.size(), pending_.back().row + std::size_t{1}));
    for (const Entry& entry : pending_) ++counts_[entry.row];
    for_each_piece(0, std::ssize(pending_), 1 << 15, [&](Index first, Index count) {
        std::memcpy(spool_->extend(count * sizeof(Entry)), &pending_[first], count * sizeof(Entry));
    });
    run_ends_.push_back(static_cast<Index>(spool_->size() / sizeof(Entry)));
    pending_.clear();
}

Samples EntrySorter::finish(Index rows, Index columns, Dtype dtype, Index shift) {
    end_run();
    pending_ = {};
    counts_.resize(rows);
    std::vector<Index> starts(rows + 1);
    std::partial_sum(counts_.begin(), counts_.end(), starts.begin() + 1);
    const SparseFacts facts{rows, columns, starts.back(), dtype, Keeping::streamed};
    return sparse_samples(facts, [runs = Runs{spool_, run_ends_}, starts = std::move(starts), dtype, shift,
                                  most_entries = budget_.entries_for(columns)](Index first, Index most, int threads) {
        const Index count = rows_within(std::span(starts).subspan(first, most + 1), most_entries);
        const std::vector<Entry> entries = runs.gather(first, first + count);
        return build_block(count, dtype, std::ssize(entries), threads, [&](Index i, SparseRow& row) {
            for (Index at = starts[first + i] - starts[first]; at < starts[first + i + 1] - starts[first]; ++at)
                row.add(entries[at].column + shift, entries[at].value);
            row.canonicalize();
        });
    });
}

Samples transpose_of(const Samples& rows, const Budget& budget) {
    if (rows.rows() > kMostSparseColumns) throw DataError("the rows are too many to become the columns of sparse ones");
    EntrySorter sorter(budget);
    SparseRow row;
    for_each_sparse_block(rows, budget.threads, [&](const SparseBlock& block, Index first) {
        budget.report(first, rows.rows());
        for (Index i = 0; i < block.rows(); ++i) {
            block.copy_row(i, row);
            for (Index at = 0; at < row.size(); ++at) sorter.add(row.columns[at], first + i, row.values[at]);
        }
    });
    return sorter.finish(rows.columns(), rows.rows(), rows.dtype());
}

}  // namespace lowdim::io
