#include "graph/distinct.hpp"

#include <algorithm>
#include <bit>

#include "core/precision.hpp"

namespace lowdim::graph {
namespace {

/// A row's hash, whose upper bits are the well-mixed ones.
template <Real T>
std::uint64_t hash_of(std::span<const T> row) {
    std::uint64_t hash = 0;
    for (const double value : row) {
        hash ^= std::bit_cast<std::uint64_t>(value + 0.0);  // −0 + 0 is 0
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    }
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
}

}  // namespace

RowTable::RowTable(Samples rows)
    : rows_(std::move(rows)),
      bits_(64 - std::countl_zero(static_cast<std::uint64_t>(2 * rows_.rows()))),
      slots_(std::size_t{1} << bits_, kAbsent) {
    with_dtype(rows_.dtype(), [&]<Real T>(T) {
        for (Index row = 0; row < rows_.rows(); ++row) {
            Index& first = slots_[slot_of(rows_.view<T>().row(row))];
            if (first == kAbsent) first = row;
            first_copies_.push_back(first);
        }
    });
}

template <Real T>
std::size_t RowTable::slot_of(std::span<const T> row) const {
    std::size_t slot = hash_of(row) >> (64 - bits_);
    while (slots_[slot] != kAbsent && !std::ranges::equal(rows_.view<T>().row(slots_[slot]), row))
        slot = (slot + 1) % slots_.size();
    return slot;
}

std::vector<Index> RowTable::find(const Samples& wanted) const {
    std::vector<Index> found(wanted.rows());
    with_dtype(rows_.dtype(), [&]<Real T>(T) {
        for (Index row = 0; row < wanted.rows(); ++row) found[row] = slots_[slot_of(wanted.view<T>().row(row))];
    });
    return found;
}

AnyMatrix rows_at(const Samples& all, std::span<const Index> rows) {
    return with_dtype(all.dtype(), [&]<Real T>(T) {
        Matrix<T> picked(std::ssize(rows), all.columns());
        for (Index i = 0; i < picked.rows(); ++i) std::ranges::copy(all.view<T>().row(rows[i]), &picked(i, 0));
        return AnyMatrix(std::move(picked));
    });
}

DistinctRows distinct_rows(AnyMatrix rows) {
    const RowTable table(rows);
    DistinctRows found;
    for (const Index first : table.first_copies()) {
        const bool is_first = first == std::ssize(found.point_of_row);
        found.point_of_row.push_back(is_first ? std::ssize(found.row_of_point) : found.point_of_row[first]);
        if (is_first) found.row_of_point.push_back(first);
    }
    const bool has_copies = found.row_of_point.size() < found.point_of_row.size();
    found.points = has_copies ? rows_at(rows, found.row_of_point) : std::move(rows);
    return found;
}

}  // namespace lowdim::graph
