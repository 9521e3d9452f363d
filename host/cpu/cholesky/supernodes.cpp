// The symbolic factorisation. A column's rows are the matrix's own and those of its children in the elimination tree
// (Liu, 1990). In postorder a column often follows a child, and then the two share a supernode if that stores few
// zeros.
#include "cpu/cholesky/supernodes.hpp"

#include <algorithm>
#include <utility>

namespace lowdim::cpu {
namespace {

constexpr int kNoColumn = -1;

std::vector<int> inverse_of(std::span<const int> order) {
    std::vector<int> places(order.size());
    for (int place = 0; const int row : order) places[row] = place++;
    return places;
}

std::span<const int> columns_of(const backend::SymmetricMatrix& m, int row) {
    return std::span(m.columns).subspan(m.starts[row], m.starts[row + 1] - m.starts[row]);
}

/// Each column's parent: the first row below the diagonal at which the factor has an entry.
std::vector<int> elimination_tree(const backend::SymmetricMatrix& m, std::span<const int> order) {
    const std::vector<int> places = inverse_of(order);
    std::vector<int> parents(m.size(), kNoColumn);
    std::vector<int> ancestors(m.size(), kNoColumn);
    for (int j = 0; j < m.size(); ++j) {
        for (const int column : columns_of(m, order[j])) {
            for (int i = places[column]; i != kNoColumn && i < j; i = std::exchange(ancestors[i], j)) {
                if (ancestors[i] == kNoColumn) parents[i] = j;
            }
        }
    }
    return parents;
}

/// The same order, but that each subtree is consecutive. A parent follows its children, so two loops do it.
std::vector<int> postordered(std::span<const int> order, std::span<const int> parents) {
    std::vector<int> sizes(order.size(), 1);
    for (std::size_t j = 0; j < order.size(); ++j) {
        if (parents[j] != kNoColumn) sizes[parents[j]] += sizes[j];
    }
    std::vector<int> result(order.size());
    std::vector<int> ends(order.size());  // of the places that a column's children have yet to take
    int roots_end = static_cast<int>(order.size());
    for (int j = roots_end - 1; j >= 0; --j) {
        int& end = parents[j] == kNoColumn ? roots_end : ends[parents[j]];
        ends[j] = end - 1;
        result[end - 1] = order[j];
        end -= sizes[j];
    }
    return result;
}

std::vector<int> merged(std::span<const int> a, std::span<const int> b) {
    std::vector<int> both(a.size() + b.size());
    std::ranges::merge(a, b, both.begin());
    return both;
}

bool may_widen(const Supernode& node, Index zeros) {
    const double share_of_zeros = node.width < 16 ? 0.4 : 0.08;
    return node.width < Supernode::kWidest &&
           static_cast<double>(zeros) <= share_of_zeros * static_cast<double>((node.width + 1) * node.height());
}

}  // namespace

FactorPattern::FactorPattern(const backend::SymmetricMatrix& m, std::span<const int> wanted_order, double most_entries)
    : order(postordered(wanted_order, elimination_tree(m, wanted_order))), places(inverse_of(order)) {
    std::vector<std::vector<int>> children(m.size());  // the supernodes, but for the one just before
    std::vector<int> seen_in(m.size(), kNoColumn);     // a chain of columns, each the parent of the one before
    std::vector<int> fresh;
    Supernode open{0, 0, 0, {}};
    Index zeros = 0;
    const auto close = [&] {
        cost.entries += static_cast<double>(open.width * open.height());
        cost.operations += operations_of(open);
        supernodes.push_back(open);
        open.offset += open.width * open.height();
        open.first = open.end();
        open.width = 0;
        zeros = 0;
    };

    for (int j = 0, chain = 0; j < m.size() && cost.entries <= most_entries; ++j) {
        const bool follows_child = !open.below.empty() && open.below.front() == j;
        if (j > 0 && !follows_child) {
            if (!open.below.empty()) children[open.below.front()].push_back(static_cast<int>(supernodes.size()));
            close();
            open.below.clear();
            chain = j;
        }

        fresh.clear();
        const auto meet = [&](int row) {
            if (row > j && std::exchange(seen_in[row], chain) != chain) fresh.push_back(row);
        };
        for (const int column : columns_of(m, order[j])) meet(places[column]);
        for (const int child : children[j]) std::ranges::for_each(supernodes[child].below, meet);
        std::ranges::sort(fresh);

        zeros += open.width * std::ssize(fresh);
        if (follows_child && !may_widen(open, zeros)) close();
        if (follows_child) open.below.erase(open.below.begin());
        if (!fresh.empty()) open.below = merged(open.below, fresh);
        ++open.width;
    }
    close();
}

}  // namespace lowdim::cpu
