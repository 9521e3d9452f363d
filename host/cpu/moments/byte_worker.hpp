#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "cpu/moments/packed_bytes.hpp"

namespace lowdim::cpu {

/// `MomentsWorker` for rows of `uint8` or `int8`. Its sums are whole numbers, so they have no rounding, and are the
/// same with any number of threads.
template <class T>
class ByteWorker {
public:
    using Scratch = PackedBytes;
    static Scratch make_scratch(Index columns, backend::Order order) {
        return {order == backend::Order::pairs ? columns : 0, kFlip};
    }

    ByteWorker(const std::vector<double>& prescale, backend::Order order, int threads);
    static Index bytes(Index columns, backend::Order order);

    void add(const T* row, Scratch& scratch) {
        pending_.push_back(reinterpret_cast<const std::uint8_t*>(row));
        if (std::ssize(pending_) == scratch.most_rows()) flush(scratch);
    }
    void flush(Scratch& scratch);
    void merge(const ByteWorker& other);
    backend::PartMoments take();

private:
    /// All sums are of the values less this, which a flip of the top bit takes from an unsigned byte.
    static constexpr std::uint8_t kFlip = std::is_signed_v<T> ? 0 : 128;

    int threads_;
    backend::PartMoments total_;  ///< whose products are not yet centred
    std::vector<backend::ColumnSums> sums_;
    std::vector<const std::uint8_t*> pending_;
};

}  // namespace lowdim::cpu
