#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// `PackedBlock` for bytes. A word of a panel holds a column of two or four rows, which one instruction multiplies.
class PackedBytes {
public:
    /// Those of a column in a block, which are far too few to overflow a sum.
    static constexpr Index kWords = 256;

    /// A value is the signed byte that is left once the bits of `flip` are flipped.
    PackedBytes(Index columns, std::uint8_t flip);

    Index most_rows() const { return kWords * rows_per_word_; }
    Index panel_width() const { return width_; }

    /// Stores these rows' columns from `begin`, where a panel starts, to `end`.
    void pack(std::span<const std::uint8_t* const> rows, Index begin, Index end);

    /// The lower triangle of total += xᵀ(x + `bias()`), over the first `rows` rows x.
    void add_cross_products(Index rows, MatrixView<double> total, int threads) const;
    static int bias();

private:
    std::uint8_t flip_;
    std::vector<std::uint8_t> zero_row_;  ///< which fills the last words
    Index width_ = 0;
    Index rows_per_word_ = 0;
    std::shared_ptr<void> storage_;
    MatrixView<std::int32_t> panels_;  ///< one per row
};

}  // namespace lowdim::cpu
