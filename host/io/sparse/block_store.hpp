#pragma once

#include "io/bytes/spool.hpp"
#include "io/sparse/budget.hpp"

namespace lowdim::io {

/// Keeps blocks of rows: in memory until that is spent, and then on disk.
class BlockStore {
public:
    explicit BlockStore(std::size_t memory) : room_(memory) {}

    /// The block must own its arrays.
    void add(const SparseBlock& block, Index columns);

    /// There must be a block.
    Samples finish() { return stacked(std::move(parts_)); }

private:
    std::size_t room_;
    std::vector<Samples> parts_;
    std::shared_ptr<Spool> disk_;
};

/// What these rows take in memory.
inline std::size_t sparse_bytes(Index rows, Index entries, Dtype dtype) {
    return rows * sizeof(Index) + entries * (sizeof(SparseColumn) + size_of(element_of(dtype)));
}

/// A copy in a `BlockStore`, from one sweep. The rows that are not `kept`, if that is given, are left out.
Samples stored(const Samples& rows, const Budget& budget, const std::vector<bool>& kept = {});

}  // namespace lowdim::io
