// A relation among the columns is a direction with next to no variance: an eigenvector below a gap in the lower half of
// the spectrum.
#include "methods/dimension/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "methods/dimension/spectrum.hpp"

namespace lowdim::methods {
namespace {

/// One column as a sum of multiples of others.
struct Relation {
    Index repeat;
    std::vector<Index> terms{};
    bool plain = false;  ///< whether its terms have one size in the columns' own units, or are many and of one sign
};

/// Gauss–Jordan elimination from the right, since a derived column tends to follow those that it comes from.
/// Returns each row's pivot.
std::vector<Index> eliminate(MatrixView<double> basis) {
    constexpr double kLeastPivot = 0.05;
    std::vector<Index> pivots;
    for (Index i = 0; i < basis.rows; ++i) {
        const std::span row = basis.row(i);
        const double least = kLeastPivot * largest_magnitude(row);
        Index pivot = basis.columns - 1;
        while (std::abs(row[pivot]) < least) --pivot;
        multiply(row, 1 / row[pivot]);
        for (Index other = 0; other < basis.rows; ++other) {
            if (other != i) add_multiple(basis.row(other), -basis(other, pivot), row);
        }
        pivots.push_back(pivot);
    }
    return pivots;
}

Relation relation_of(std::span<double> weights, Index pivot, std::span<const double> gains) {
    weights[pivot] = 0;
    const double least = 0.05 * largest_magnitude(weights);
    weights[pivot] = 1;
    std::array<std::vector<Index>, 2> by_sign;
    for (Index j = 0; j < std::ssize(weights); ++j) {
        if (j != pivot && std::abs(weights[j]) <= least) continue;
        by_sign[static_cast<int>(weights[j] < 0)].push_back(j);
    }
    // A total is the one column with a sign of its own, wherever it stands.
    const auto& [positive, negative] = by_sign;
    Relation relation{negative.size() == 1 && positive.size() > 2 ? negative.front() : pivot};
    double smallest = HUGE_VAL;
    double largest = 0;
    for (const std::vector<Index>& side : by_sign) {
        for (const Index j : side) {
            if (j == relation.repeat) continue;
            relation.terms.push_back(j);
            smallest = std::min(smallest, std::abs(weights[j]) * gains[j]);
            largest = std::max(largest, std::abs(weights[j]) * gains[j]);
        }
    }
    relation.plain =
        largest <= 1.1 * smallest || (std::min(positive.size(), negative.size()) <= 1 && relation.terms.size() >= 8);
    return relation;
}

/// Whether relations that are not plain use the same columns over again, or leave too few to tell noise from signal.
bool is_low_rank(std::span<const Relation> relations, Index columns) {
    constexpr Index kFewColumns = 5;
    std::set<Index> involved;
    std::size_t uses = 0;
    for (const Relation& relation : relations) {
        if (relation.plain) continue;
        involved.insert(relation.terms.begin(), relation.terms.end());
        uses += relation.terms.size();
    }
    const Index left = columns - std::ssize(relations);
    return 2 * uses > 3 * involved.size() || left <= (uses > 0 ? kFewColumns : 2);
}

}  // namespace

std::vector<Index> find_repeats(const SecondMoments& correlation, std::span<const double> gains, Index rows,
                                Dtype dtype) {
    const Index columns = correlation.columns();
    if (!tells_dependence(rows, columns)) return {};
    const std::vector<double> values = correlation.spectrum(0).eigenvalues;
    const double rounding = resolution(dtype) * correlation.trace() / 16;
    std::vector<Index> repeats;
    for (Index count = 1; 2 * count <= columns; ++count) {
        const Index rank = columns - count;
        if (values[rank - 1] < kGapRatio * std::max(values[rank], rounding)) continue;
        Matrix<double> vectors = correlation.spectrum(columns).eigenvectors;
        const MatrixView<double> basis = vectors.view().slice_rows(rank, count);
        const std::vector<Index> pivots = eliminate(basis);
        std::vector<Relation> relations;
        for (Index i = 0; i < count; ++i) relations.push_back(relation_of(basis.row(i), pivots[i], gains));
        if (is_low_rank(relations, columns)) break;

        std::set<Index> found;
        for (Index i = 0; i < count; ++i) {
            if (!found.insert(relations[i].repeat).second) found.insert(pivots[i]);
        }
        repeats.assign(found.begin(), found.end());
    }
    return repeats;
}

}  // namespace lowdim::methods
