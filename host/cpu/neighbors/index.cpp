// The choice among the CPU's three searches.
#include <atomic>
#include <cmath>

#include "core/host_matrix.hpp"
#include "cpu/cpu.hpp"
#include "cpu/neighbors/nearest.hpp"

namespace lowdim::cpu {
namespace {

/// Builds a k-d tree, the points' sketches or their cells when a search first needs them.
class CpuIndex final : public PointIndex {
public:
    CpuIndex(Samples points, Frame frame) : points_(std::move(points)), frame_(std::move(frame)) {}

    FoundNeighbors find(const NeighborTask& task) const override {
        const bool may_approximate = is_worth_a_trial(task);
        if (const std::optional<double> most_visits = tree_allowance(task, may_approximate)) {
            const auto tree =
                built(tree_, [&] { return std::make_shared<TreeSearch>(build_tree(points_, frame_.gain)); });
            if (auto found = (*tree)(task, *most_visits)) return {std::move(*found)};
        }
        if (auto found = may_approximate ? by_cells(task) : std::nullopt) return std::move(*found);
        const auto tiles =
            built(tiles_, [&] { return std::make_shared<TileSearch>(sketch_points(points_, frame_, task.threads)); });
        return {(*tiles)(task)};
    }

    void solve(const LocalTask& task) const override { solve_neighborhoods(task, points_, frame_.gain); }

private:
    /// Half of them choose the probes, and the others measure the recall.
    static constexpr Index kTrials = 512;
    static constexpr double kWantedRecall = 0.95;

    /// No lock is held while it builds, since a child of fork would inherit that.
    template <class Part>
    static std::shared_ptr<const Part> built(std::atomic<std::shared_ptr<const Part>>& kept, const auto& build) {
        if (!kept.load()) kept = build();
        return kept.load();
    }

    /// The pairs that the tiles multiply for each query, and the nanoseconds of one Zen 3 core that each takes.
    double pairs_per_query(const NeighborTask& task) const {
        return (task.are_points ? 0.5 : 1) * static_cast<double>(points_.rows());
    }
    double time_per_pair() const { return 0.8 + 0.033 * static_cast<double>(points_.columns()); }

    /// How many points a k-d tree may measure for each query, and still be faster than the tiles. Nothing, if the
    /// queries so far do not repay building it to find out. That depends on the data's own dimension, which its columns
    /// only bound. Against the cells, the choice changes the result, and so must not follow the threads.
    std::optional<double> tree_allowance(const NeighborTask& task, bool may_approximate) const {
        const auto points = static_cast<double>(points_.rows());
        const auto queries = static_cast<double>(queries_ += task.queries.rows());
        const auto columns = static_cast<double>(points_.columns());

        // The tree is built on one thread.
        const double per_visit = 10 + 2 * columns;
        const double tiles_per_query = pairs_per_query(task) * time_per_pair() + 5000;
        const double building = points * std::log2(points) * (15 + 4 * columns) * task.threads;
        const bool is_likely = columns <= 8;
        const bool repays = may_approximate ? is_likely && task.search == Search::automatic
                                            : building <= (is_likely ? 1 : 0.05) * queries * tiles_per_query;
        return repays ? std::optional(tiles_per_query / per_visit) : std::nullopt;
    }

    bool is_worth_a_trial(const NeighborTask& task) const {
        constexpr double kTooQuickToAvoid = 2e9;
        const Index queries = task.queries.rows();
        if (task.search != Search::automatic) return task.search == Search::approximate && queries > kTrials;
        return queries > 16 * kTrials &&
               static_cast<double>(queries) * pairs_per_query(task) * time_per_pair() > kTooQuickToAvoid;
    }

    /// Nothing, if the cells miss much, or if the choice is free and they would save little.
    std::optional<FoundNeighbors> by_cells(const NeighborTask& task) const {
        const Scramble scramble(task.queries.rows());
        const auto query_of = [&](Index trial) { return scramble[task.queries.rows() - 1 - trial]; };
        const Samples trials = with_dtype(points_.dtype(), [&]<Real T>(T) {
            Matrix<T> rows(kTrials, points_.columns());
            for (Index i = 0; i < kTrials; ++i) std::ranges::copy(task.queries.view<T>().row(query_of(i)), &rows(i, 0));
            return owning(std::move(rows));
        });
        const Index count = task.count;
        const NeighborTask trial{trials, false, count + (task.are_points ? 1 : 0), task.threads,
                                 [&](double) { task.report(0); }};
        std::vector<Neighbor> exact = sketch_points(points_, frame_, task.threads)(trial);
        if (task.are_points) leave_out_own(exact, count, query_of);
        if (std::ranges::any_of(exact, [](const Neighbor& found) { return std::isinf(found.squared_distance); }))
            return std::nullopt;

        constexpr Index kHalf = kTrials / 2;
        const auto cells = built(cells_, [&] { return sort_into_cells(points_, frame_.gain, task); });
        const Cells::Plan plan =
            cells->plan_for(trials.slice_rows(0, kHalf), std::span(exact).first(kHalf * count), kWantedRecall);
        if (task.search == Search::automatic && plan.pairs_per_query > 0.7 * pairs_per_query(task)) return std::nullopt;

        std::vector<Neighbor> lists = cells->find(task, plan.probes);
        Index hits = 0;
        for (Index i = kHalf; i < kTrials; ++i) {
            for (const Neighbor& found : std::span(lists).subspan(query_of(i) * count, count))
                hits += static_cast<Index>(found.squared_distance <= exact[(i + 1) * count - 1].squared_distance);
        }
        const double recall = static_cast<double>(hits) / static_cast<double>(kHalf * count);
        if (recall < kWantedRecall - 0.1) return std::nullopt;
        return FoundNeighbors{std::move(lists), recall};
    }

    Samples points_;
    Frame frame_;
    mutable std::atomic<Index> queries_ = 0;
    mutable std::atomic<std::shared_ptr<const TreeSearch>> tree_;
    mutable std::atomic<std::shared_ptr<const TileSearch>> tiles_;
    mutable std::atomic<std::shared_ptr<const Cells>> cells_;
};

}  // namespace

std::unique_ptr<PointIndex> Cpu::index(const Samples& points, const Frame& frame) {
    return std::make_unique<CpuIndex>(points, frame);
}

}  // namespace lowdim::cpu
