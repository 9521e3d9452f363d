#pragma once

#include <numeric>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::graph {

/// The connected pieces of a graph whose edges lead both ways, by union and find.
class Pieces {
public:
    explicit Pieces(Index points) : parents_(points) { std::iota(parents_.begin(), parents_.end(), 0); }

    void join(Index a, Index b) {
        const auto [low, high] = std::minmax({root_of(a), root_of(b)});
        parents_[high] = low;
    }

    /// Each piece's points, rising. The pieces come in the order of their first points.
    std::vector<std::vector<Index>> members() {
        std::vector<std::vector<Index>> pieces;
        std::vector<Index> piece_of(parents_.size());
        for (Index point = 0; point < std::ssize(parents_); ++point) {
            if (root_of(point) == point) {
                piece_of[point] = std::ssize(pieces);
                pieces.emplace_back();
            }
            pieces[piece_of[root_of(point)]].push_back(point);
        }
        return pieces;
    }

private:
    Index root_of(Index point) {
        while (parents_[point] != point) point = parents_[point] = parents_[parents_[point]];
        return point;
    }

    std::vector<Index> parents_;
};

}  // namespace lowdim::graph
