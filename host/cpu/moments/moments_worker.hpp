#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/maps/scale_rows.hpp"
#include "cpu/moments/packed_block.hpp"

namespace lowdim::cpu {

/// Gathers the moments of one part over some of its rows, a block at a time, and multiplies in the precision of `P`.
/// Only the constructor allocates.
template <Real T, Real P>
class MomentsWorker {
public:
    /// Where a block is centred and multiplied. One thread's workers share it.
    using Scratch = PackedBlock<P>;
    static Scratch make_scratch(Index columns, backend::Order order);

    /// With more than one thread, each takes a stripe of every block's columns.
    MomentsWorker(const std::vector<double>& prescale, backend::Order order, int threads);

    /// About what a worker and its scratch hold.
    static Index bytes(Index columns, backend::Order order);

    /// The row must stay where it is until the next `flush`.
    void add(const T* row, Scratch& scratch) {
        pending_.push_back(row);
        if (std::ssize(pending_) == kBlockRows) flush(scratch);
    }
    void flush(Scratch& scratch);

    /// Folds in another worker's rows.
    void merge(const MomentsWorker& other) { merge(other.total_); }
    void merge(const backend::PartMoments& more);

    backend::PartMoments take() { return std::move(total_); }

private:
    /// Bounds the error of a float32 product, and keeps a block in the cache from its survey to its product.
    static constexpr Index kBlockRows = 255;

    bool wants_products() const { return total_.products.rows() > 0; }

    /// Merges the pending rows' moments in these columns, and sets `centring_` and `shifts_`.
    void merge_columns(Index begin, Index end);

    int threads_;
    backend::PartMoments total_;
    std::vector<const T*> pending_;
    ScalingArrays centring_;
    std::vector<double> sums_;
    std::vector<double> squares_;
    std::vector<T> lows_;
    std::vector<T> highs_;
    std::vector<double> shifts_;
};

}  // namespace lowdim::cpu
