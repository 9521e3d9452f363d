// nanoflann's k-d tree, with our distance and our order of ties.
#include <nanoflann.hpp>
#include <numeric>

#include "cpu/neighbors/nearest.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static): nanoflann calls these

/// Both the tree's data and its metric.
template <Real T>
struct Points {
    using ElementType = double;
    using DistanceType = double;

    MatrixView<const T> rows;
    double gain;

    std::size_t kdtree_get_point_count() const { return rows.rows; }
    double kdtree_get_pt(Index row, std::size_t column) const { return rows(row, static_cast<Index>(column)); }
    bool kdtree_get_bbox(auto& /*box*/) const { return false; }

    double evalMetric(const double* query, Index row, std::size_t /*columns*/) const {
        ++visits;
        return squared_distance(query, &rows(row, 0), rows.columns, gain);
    }
    double accum_dist(double a, double b, std::size_t /*column*/) const {
        return backend::squared_difference(a, b, gain);
    }

    static inline thread_local Index visits = 0;
};

/// Takes what a search finds, and tells it how far to look.
template <class Take, class Reach>
struct Results {
    using DistanceType = double;

    Take take;
    Reach worstDist;

    bool addPoint(double squared_distance, Index row) {
        take(Neighbor{squared_distance, row});
        return true;
    }
    bool full() const { return true; }
    void sort() {}
};

// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

template <Real T>
class Tree {
public:
    Tree(MatrixView<const T> rows, double gain)
        : points_{rows, gain}, index_(static_cast<int>(rows.columns), points_, {kLeafSize}) {}

    /// Fills `list`, leaving out the row `own`.
    void search(std::span<const T> query, Index own, std::span<Neighbor> list) const {
        // The tree passes over what is not nearer than this, and its bounds are rounded. Ties must still be seen.
        constexpr double kSlack = 1 + 1e-9;
        const auto reach = [&] { return list.back().squared_distance * kSlack + std::numeric_limits<double>::min(); };
        const auto take = [&](const Neighbor& found) {
            if (found.row != own) offer(list, found);
        };
        walk(query, take, reach);
    }

    /// The points, leaf by leaf. Queries in this order find their leaves in the cache.
    std::vector<Index> rows_by_leaf() const {
        std::vector<Index> order;
        walk(
            points_.rows.row(0), [&](const Neighbor& found) { order.push_back(found.row); }, [] { return HUGE_VAL; });
        return order;
    }

private:
    static constexpr std::size_t kLeafSize = 20;

    template <class Take, class Reach>
    void walk(std::span<const T> query, const Take& take, const Reach& reach) const {
        const std::vector<double> widened(query.begin(), query.end());
        Results<Take, Reach> results{take, reach};
        index_.findNeighbors(results, widened.data(), {});
    }

    Points<T> points_;
    nanoflann::KDTreeSingleIndexAdaptor<Points<T>, Points<T>, -1, Index> index_;
};

template <Real T>
std::optional<std::vector<Neighbor>> search(const backend::NeighborTask& task, MatrixView<const T> points,
                                            MatrixView<const T> queries, double most_visits, int threads) {
    const Tree<T> tree(points, task.frame.gain);
    const auto own_row = [&](Index query) { return task.queries ? -1 : query; };

    constexpr Index kTrials = 32;
    Points<T>::visits = 0;
    for (Index trial = 0; trial < kTrials; ++trial) {
        const Index query = trial * queries.rows / kTrials;
        std::vector<Neighbor> list(task.count);
        tree.search(queries.row(query), own_row(query), list);
        if (static_cast<double>(Points<T>::visits) > kTrials * most_visits) return std::nullopt;
    }

    constexpr Index kQueriesPerTask = 256;
    const std::vector<Index> order = task.queries ? std::vector<Index>() : tree.rows_by_leaf();
    std::vector<Neighbor> lists(queries.rows * task.count);
    deal_out(backend::divide_up(queries.rows, kQueriesPerTask), threads, 32, task.report, [&](int, Index piece) {
        for (Index i = piece * kQueriesPerTask; i < std::min((piece + 1) * kQueriesPerTask, queries.rows); ++i) {
            const Index query = task.queries ? i : order[i];
            tree.search(queries.row(query), own_row(query), std::span(lists).subspan(query * task.count, task.count));
        }
    });
    return lists;
}

}  // namespace

std::optional<std::vector<Neighbor>> search_tree(const backend::NeighborTask& task, double most_visits, int threads) {
    return task.visit([&](auto points, auto queries) { return search(task, points, queries, most_visits, threads); });
}

}  // namespace lowdim::cpu
