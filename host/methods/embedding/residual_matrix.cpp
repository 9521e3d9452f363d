#include "methods/embedding/residual_matrix.hpp"

#include <algorithm>

namespace lowdim::methods {

// The points are numbered breadth first, and each one's row is written as it leaves the queue.
ResidualMatrix residual_matrix(std::span<const backend::Neighbor> neighbors, MatrixView<const double> weights) {
    constexpr Index kUnplaced = -1;
    SparseMatrix a{{0}};
    a.columns.reserve(neighbors.size() + weights.rows);
    a.values.reserve(neighbors.size() + weights.rows);
    std::vector<Index> places(weights.rows, kUnplaced);
    std::vector<Index> queue;
    const auto place = [&](Index point) {
        if (places[point] == kUnplaced) {
            places[point] = std::ssize(queue);
            queue.push_back(point);
        }
        return places[point];
    };

    std::vector<std::pair<Index, double>> entries;
    for (Index row = 0, root = 0; row < weights.rows; ++row) {
        while (row == std::ssize(queue)) place(root++);
        const Index point = queue[row];
        entries.assign(1, {row, 1.0});
        for (Index k = 0; k < weights.columns; ++k) {
            entries.emplace_back(place(neighbors[point * weights.columns + k].row), -weights(point, k));
        }
        std::ranges::sort(entries);
        for (const auto& [column, value] : entries) {
            a.columns.push_back(column);
            a.values.push_back(value);
        }
        a.row_starts.push_back(std::ssize(a.values));
    }
    return {std::move(a), std::move(places)};
}

}  // namespace lowdim::methods
