#pragma once

#include <span>

#include "backend/sparse_algebra.hpp"

namespace lowdim::cpu {

/// Consecutive columns of a Cholesky factor that have the same rows, and so are one dense panel.
struct Supernode {
    static constexpr int kWidest = 256;

    int first;
    int width;
    Index offset;            ///< of the panel, whose rows are its own columns and then those `below`
    std::vector<int> below;  ///< rising

    int end() const { return first + width; }
    Index height() const { return width + std::ssize(below); }
};

/// Where a factor has entries. Its rows and columns count in the order of elimination.
struct FactorPattern {
    /// The order may change, in ways that add no entry. The supernodes end early once they hold over `most_entries`.
    FactorPattern(const backend::SymmetricMatrix& m, std::span<const int> wanted_order, double most_entries);

    std::vector<int> order;   ///< the matrix's row at each place
    std::vector<int> places;  ///< of the matrix's rows
    std::vector<Supernode> supernodes;
    backend::FactorCost cost;
};

inline double operations_of(const Supernode& node) {
    const auto width = static_cast<double>(node.width);
    const auto height = static_cast<double>(node.height());
    return width * (height * (height - width) + width * width / 3);
}

}  // namespace lowdim::cpu
