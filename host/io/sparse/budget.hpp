#pragma once

#include "core/sparse/rows.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// What the reading of sparse rows may use.
struct Budget {
    explicit Budget(const ReadOptions& options)
        : memory(options.memory.value_or(SIZE_MAX)),
          threads(thread_count(options.threads)),
          progress(options.progress) {}

    /// The entries in a block. A few blocks are on their way at once.
    Index entries_for(Index columns) const {
        return std::clamp<Index>(static_cast<Index>(memory / 128), 1 << 12, block_entries(columns));
    }

    void report(Index done, Index total) const {
        if (progress && !progress({"reading", done, total})) throw Cancelled("cancelled while reading");
    }

    std::size_t memory;
    int threads;
    ProgressCallback progress;
};

/// Throws `DataError` for a shape past the limits. A header can claim any, and each line takes memory.
void check_sparse_shape(const std::string& file, Index rows, Index columns, Index entries);

}  // namespace lowdim::io
