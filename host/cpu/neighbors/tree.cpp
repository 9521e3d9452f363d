// nanoflann's k-d tree, with our distance and our order of ties.
#include <nanoflann.hpp>

#include "core/parallel.hpp"
#include "core/precision.hpp"
#include "cpu/neighbors/nearest.hpp"

namespace lowdim::cpu {
namespace {

// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static): nanoflann calls these

/// The points as nanoflann wants them: both the tree's data and its metric.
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
std::optional<std::vector<Neighbor>> search(const Tree<T>& tree, const backend::NeighborTask& task,
                                            double most_visits) {
    const MatrixView<const T> queries = task.queries.view<T>();
    const auto own_row = [&](Index query) { return task.are_points ? query : -1; };

    const Index trials = std::min<Index>(32, queries.rows);
    Points<T>::visits = 0;
    for (Index trial = 0; trial < trials; ++trial) {
        const Index query = trial * queries.rows / trials;
        std::vector<Neighbor> list(task.count);
        tree.search(queries.row(query), own_row(query), list);
        if (static_cast<double>(Points<T>::visits) > static_cast<double>(trials) * most_visits) return std::nullopt;
    }

    constexpr Index kQueriesPerTask = 256;
    const std::vector<Index> order = task.are_points ? tree.rows_by_leaf() : std::vector<Index>();
    std::vector<Neighbor> lists(queries.rows * task.count);
    deal_out(divide_up(queries.rows, kQueriesPerTask), task.threads, 32, task.report, [&](int, Index piece) {
        for (Index i = piece * kQueriesPerTask; i < std::min((piece + 1) * kQueriesPerTask, queries.rows); ++i) {
            const Index query = task.are_points ? order[i] : i;
            tree.search(queries.row(query), own_row(query), std::span(lists).subspan(query * task.count, task.count));
        }
    });
    return lists;
}

}  // namespace

TreeSearch build_tree(const Samples& points, double gain) {
    return with_dtype(points.dtype(), [&]<Real T>(T) -> TreeSearch {
        return [tree = std::make_shared<const Tree<T>>(points.view<T>(), gain)](const auto& task, double most_visits) {
            return search(*tree, task, most_visits);
        };
    });
}

}  // namespace lowdim::cpu
