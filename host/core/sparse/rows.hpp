// What stands behind sparse `Samples`, and the ways to sweep them and to make others from them.
#pragma once

#include <optional>

#include "core/access.hpp"
#include "core/sparse/block.hpp"

namespace lowdim {

enum class Keeping {
    in_memory,  ///< so any thread may read any rows
    derived,    ///< the same, but each read makes them anew, so a copy repays many sweeps
    source,     ///< one thread reads them in order, and they may be loaded
    streamed,   ///< the same, and they may not
};

struct SparseFacts {
    Index rows;
    Index columns;
    Index nonzeros;  ///< perhaps an estimate
    Dtype dtype;
    Keeping keeping;
};

class detail::SparseRows : public SparseFacts {
public:
    explicit SparseRows(const SparseFacts& facts) : SparseFacts(facts) {}
    virtual ~SparseRows() = default;

    /// From 1 to `most` rows, starting at `first`.
    virtual SparseBlock read(Index first, Index most, int threads) const = 0;

    /// The transpose, if that is how they are stored.
    virtual const Samples* transposed() const { return nullptr; }

    /// The arrays, if they are in a GPU's memory, where `read` cannot reach them.
    virtual const SparseView* on_device() const { return nullptr; }
};

inline const detail::SparseRows& sparse_rows_of(const Samples& samples) { return *detail::Access::state(samples).rows; }

/// Where a slice starts among them.
inline Index first_sparse_row(const Samples& samples) { return detail::Access::state(samples).first; }

inline SparseFacts facts_of(const Samples& samples) {
    const detail::SparseRows& all = sparse_rows_of(samples);
    return {samples.rows(), samples.columns(), samples.nonzeros(), all.dtype, all.keeping};
}

inline bool is_sparse_in_memory(const Samples& samples) {
    return samples.is_sparse() && facts_of(samples).keeping <= Keeping::derived;
}

/// Samples whose blocks `read(first, most, threads)` gives.
Samples sparse_samples(const SparseFacts& facts, std::function<SparseBlock(Index, Index, int)> read);

/// `SparseRows::read`, within a slice. A `RowError` counts from its start too.
LOWDIM_API SparseBlock read_block(const Samples& samples, Index first, Index most, int threads);

/// Calls `visit(block, first_row)` on consecutive blocks.
void for_each_sparse_block(const Samples& samples, int threads, const auto& visit) {
    for (Index first = 0; first < samples.rows();) {
        const SparseBlock block = read_block(samples, first, samples.rows() - first, threads);
        visit(block, first);
        first += block.rows();
    }
}

/// Sparse rows, each of which `edit(row, entries)` changes as it is read, on any thread. Its columns must stay in
/// order. They have the `dtype`, `columns` and `nonzeros` of `facts`.
using RowEdit = std::function<void(Index row, SparseRow& entries)>;
Samples rewritten(const Samples& samples, const SparseFacts& facts, RowEdit edit);

/// The same rows, with column j at `places[j]`, or left out if that is negative.
Samples with_columns(const Samples& samples, std::vector<SparseColumn> places, Index columns);

/// The places that keep only these columns, of so many.
std::vector<SparseColumn> places_of(std::span<const Index> kept, Index columns);

/// Samples on the host as sparse ones, whether or not they were.
Samples as_sparse(const Samples& samples);

/// The rows of each part in turn. They have the same columns and `dtype`.
Samples stacked(std::vector<Samples> parts);

/// Samples that hold this block.
Samples holding(SparseBlock block, Index columns);

/// A copy in memory, in the same blocks, so that sums round as they did.
Samples loaded(const Samples& samples, int threads);

/// Throws `DataError` unless the starts of a matrix's lines rise, from 0 or more to no more than its `entries`.
LOWDIM_API void check_starts(std::span<const Index> starts, Index entries);

}  // namespace lowdim
