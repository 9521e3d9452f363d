#include "graph/distinct.hpp"

#include <algorithm>
#include <bit>

namespace lowdim::graph {
namespace {

/// A row's hash, whose upper bits are the well-mixed ones.
template <Real T>
std::uint64_t hash_of(std::span<T> row) {
    std::uint64_t hash = 0;
    for (const double value : row) {
        hash ^= std::bit_cast<std::uint64_t>(value + 0.0);  // −0 + 0 is 0
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    }
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
}

/// The table is open, and at most half full. A node for each row would take longer than finding its neighbours.
template <Real T>
DistinctRows sift(Matrix<T>& rows) {
    constexpr Index kEmpty = -1;
    const int bits = 64 - std::countl_zero(static_cast<std::uint64_t>(2 * rows.rows()));
    std::vector<Index> table(std::size_t{1} << bits, kEmpty);
    DistinctRows found;
    for (Index row = 0; row < rows.rows(); ++row) {
        std::size_t slot = hash_of(rows.row(row)) >> (64 - bits);
        while (table[slot] != kEmpty && !std::ranges::equal(rows.row(found.row_of_point[table[slot]]), rows.row(row))) {
            slot = (slot + 1) % table.size();
        }
        if (table[slot] == kEmpty) {
            table[slot] = std::ssize(found.row_of_point);
            found.row_of_point.push_back(row);
        }
        found.point_of_row.push_back(table[slot]);
    }

    if (std::ssize(found.row_of_point) == rows.rows()) {
        found.points = std::move(rows);
        return found;
    }
    auto& points = found.points.emplace<Matrix<T>>(std::ssize(found.row_of_point), rows.columns());
    for (Index i = 0; i < points.rows(); ++i) std::ranges::copy(rows.row(found.row_of_point[i]), &points(i, 0));
    return found;
}

}  // namespace

DistinctRows distinct_rows(AnyMatrix rows) {
    return std::visit([](auto& typed) { return sift(typed); }, rows);
}

}  // namespace lowdim::graph
