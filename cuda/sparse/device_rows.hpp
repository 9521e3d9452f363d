// Sparse rows in a GPU's memory, a block at a time, wherever they came from.
#pragma once

#include "core/sparse/rows.hpp"
#include "cuda/sparse/kernels.hpp"

namespace lowdim::cuda::sparse {

struct Block {
    /// A copy of rows on the host, which have under 2³¹ entries.
    static Block upload(Context& context, const SparseBlock& rows, Index first);

    /// Sets `transposed`, unless it is set. A product with it needs no atomics.
    void transpose(Context& context, Index columns);

    Csr rows;
    Index first = 0;  ///< its first row
    Index entries = 0;
    Csr transposed{};
    std::vector<std::shared_ptr<void>> storage{};
};

/// The blocks of some samples. Those that a mirror has, and CSR arrays in the GPU's memory whose 32-bit columns are in
/// order, are read where they lie. All else is uploaded.
class Sweep {
public:
    /// Blocks that are to be transposed end in the same places, and so round alike, wherever they come from.
    enum class Use { as_rows, transposed };
    Sweep(Context& context, const Samples& samples, Use use);

    /// Calls `visit` on consecutive blocks, which count their rows from the samples' first.
    void for_each(const std::function<void(const Block&)>& visit) const { for_each(0, samples_.rows(), visit); }
    void for_each(Index first, Index count, const std::function<void(const Block&)>& visit) const;

private:
    void upload_each(Index first, Index count, const std::function<void(const Block&)>& visit) const;

    Context& context_;
    Samples samples_;
    Use use_;
    std::shared_ptr<const std::vector<Block>> resident_;
    Index before_ = 0;  ///< the resident rows that lie before the samples
};

/// `SparseProducts::sparse_on_host`
Samples download(Context& context, const Samples& samples);

}  // namespace lowdim::cuda::sparse
