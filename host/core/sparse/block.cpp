#include "core/sparse/block.hpp"

#include <cmath>
#include <numeric>

#include "core/precision.hpp"

namespace lowdim {

void SparseRow::canonicalize() {
    if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) return;
    // A key is a column and then a place, so that repeats add up in the order in which they came.
    std::vector<std::pair<SparseColumn, Index>> keys(columns.size());
    for (Index at = 0; at < size(); ++at) keys[at] = {columns[at], at};
    std::ranges::sort(keys);
    const std::vector<double> unsorted = values;
    resize(0);
    for (const auto& [column, at] : keys) {
        if (columns.empty() || columns.back() != column) add(column, 0);
        values.back() += unsorted[at];
    }
}

void SparseRow::drop_zeros() {
    columns.resize(values.size());
    Index kept = 0;
    for (Index j = 0; j < size(); ++j) {
        values[kept] = values[j];
        columns[kept] = static_cast<SparseColumn>(j);
        kept += static_cast<Index>(values[j] != 0);
    }
    resize(kept);
}

void SparseRow::move_columns(std::span<const SparseColumn> places) {
    Index kept = 0;
    for (Index at = 0; at < size(); ++at) {
        values[kept] = values[at];
        columns[kept] = places[columns[at]];
        kept += static_cast<Index>(columns[kept] >= 0);
    }
    resize(kept);
    canonicalize();
}

void SparseBlock::copy_row(Index row, SparseRow& to) const {
    to.columns.assign(columns + starts[row], columns + starts[row + 1]);
    with_values([&](const auto* all) { to.values.assign(all + starts[row], all + starts[row + 1]); });
}

std::optional<Index> SparseBlock::find_non_finite() const {
    return with_values([&]<Real T>(const T* all) -> std::optional<Index> {
        int found = 0;
#pragma omp simd reduction(| : found)
        for (Index at = starts.front(); at < starts.back(); ++at)
            found |= static_cast<int>(!(std::abs(all[at]) <= std::numeric_limits<T>::max()));
        if (found == 0) return std::nullopt;
        return std::find_if(all + starts.front(), all + starts.back(), [](T x) { return !std::isfinite(x); }) - all;
    });
}

void SparseBlock::share_out(int workers, const std::function<void(int, Index, Index)>& work) const {
    const auto edge = [&](int worker) -> Index {
        if (worker == workers) return rows();
        return std::ranges::lower_bound(starts, starts.front() + entries() * worker / workers) - starts.begin();
    };
    run_shares(workers, [&](int worker) { work(worker, edge(worker), edge(worker + 1)); });
}

NewBlock::NewBlock(std::vector<Index> starts, Dtype dtype) {
    const Index entries = starts.back();
    const Index value_bytes = entries * size_of(element_of(dtype));
    const auto owner = std::make_shared<std::pair<std::vector<Index>, std::shared_ptr<void>>>(
        std::move(starts), detail::allocate_host(value_bytes + (entries + 1) * sizeof(SparseColumn)));
    values = owner->second.get();
    columns = reinterpret_cast<SparseColumn*>(static_cast<char*>(values) + value_bytes);
    block = {owner->first, columns, values, dtype, owner};
}

SparseBlock build_block(Index rows, Dtype dtype, Index work, int threads,
                        const std::function<void(Index, SparseRow&)>& fill) {
    return with_dtype(dtype, [&]<Real T>(T) {
        const int workers = workers_for(work, threads);
        std::vector<std::pair<std::vector<SparseColumn>, std::vector<T>>> pieces(workers);
        std::vector<Index> starts(rows + 1);
        share_out(rows, workers, [&](int worker, Index begin, Index end) {
            SparseRow entries;
            auto [columns, values] = std::move(pieces[worker]);  // so that threads share no cache line
            for (Index row = begin; row < end; ++row, entries.resize(0)) {
                fill(row, entries);
                starts[row + 1] = entries.size();
                columns.insert(columns.end(), entries.columns.begin(), entries.columns.end());
                values.insert(values.end(), entries.values.begin(), entries.values.end());
                if (row == begin + (end - begin) / 16) {
                    columns.reserve(18 * columns.size());
                    values.reserve(18 * values.size());
                }
            }
            pieces[worker] = {std::move(columns), std::move(values)};
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        const NewBlock made(std::move(starts), dtype);
        share_out(rows, workers, [&](int worker, Index begin, Index) {
            std::ranges::copy(pieces[worker].first, made.columns + made.block.starts[begin]);
            std::ranges::copy(pieces[worker].second, static_cast<T*>(made.values) + made.block.starts[begin]);
        });
        return made.block;
    });
}

}  // namespace lowdim
