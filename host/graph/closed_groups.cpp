// Tarjan's strongly connected components, with a stack of its own in place of recursion.
#include "graph/closed_groups.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lowdim::graph {
namespace {

class GroupSearch {
public:
    GroupSearch(std::span<const backend::Neighbor> neighbors, Index count)
        : neighbors_(neighbors), count_(count), points_(std::ssize(neighbors) / count) {}

    std::vector<ClosedGroup> run() && {
        for (Index root = 0; root < std::ssize(points_); ++root) {
            if (points_[root].place == kNone) enter(root);
            while (!path_.empty()) step();
        }
        return std::move(groups_);
    }

private:
    static constexpr Index kNone = -1;
    static constexpr Index kSeveral = -2;

    struct Point {
        Index place = kNone;  ///< in `open_`
        Index fate = kNone;   ///< the closed group that it leads to, once its component is finished
    };

    struct Visit {
        Index point;
        Index lowest;        ///< the earliest open place that it is known to reach
        Index fate = kNone;  ///< of the finished components that it is known to reach
        Index edges_done = 0;

        void reaches(Index other) {
            if (other != kNone) fate = fate == kNone || fate == other ? other : kSeveral;
        }
    };

    void enter(Index point) {
        points_[point].place = std::ssize(open_);
        path_.push_back({point, std::ssize(open_)});
        open_.push_back(point);
    }

    void step() {
        Visit& visit = path_.back();
        if (visit.edges_done == count_) return leave();
        const Index next = neighbors_[visit.point * count_ + visit.edges_done++].row;
        const auto [place, fate] = points_[next];
        if (place == kNone) return enter(next);
        if (fate == kNone) visit.lowest = std::min(visit.lowest, place);
        visit.reaches(fate);
    }

    void leave() {
        Visit done = path_.back();
        path_.pop_back();
        if (done.lowest == points_[done.point].place) {
            const Index size = std::ssize(open_) - done.lowest;
            if (done.fate == kNone) {
                done.fate = std::ssize(groups_);
                groups_.push_back({size});
            }
            if (done.fate != kSeveral) groups_[done.fate].basin += size;
            for (; std::ssize(open_) > done.lowest; open_.pop_back()) points_[open_.back()].fate = done.fate;
        }
        if (path_.empty()) return;
        path_.back().lowest = std::min(path_.back().lowest, done.lowest);
        path_.back().reaches(done.fate);
    }

    std::span<const backend::Neighbor> neighbors_;
    Index count_;
    std::vector<Point> points_;
    std::vector<Index> open_;  ///< the points that are seen, and in no finished component
    std::vector<Visit> path_;
    std::vector<ClosedGroup> groups_;
};

/// "45, 30 and 29", with the smallest of many left out.
std::string list_of(std::span<const ClosedGroup> groups, Index ClosedGroup::*size) {
    constexpr std::size_t kMostListed = 10;
    std::string text = std::to_string(groups.front().*size);
    for (std::size_t i = 1; i < std::min(groups.size(), kMostListed); ++i) {
        text += (i + 1 == groups.size() ? " and " : ", ") + std::to_string(groups[i].*size);
    }
    return groups.size() > kMostListed ? text + ", ..." : text;
}

}  // namespace

std::vector<ClosedGroup> closed_groups(std::span<const backend::Neighbor> neighbors, Index count) {
    std::vector<ClosedGroup> groups = GroupSearch(neighbors, count).run();
    std::ranges::sort(groups, std::greater(),
                      [](const ClosedGroup& group) { return std::pair(group.size, group.basin); });
    return groups;
}

std::string describe(std::span<const ClosedGroup> groups) {
    const std::string sizes = list_of(groups, &ClosedGroup::size);
    const std::string basins = list_of(groups, &ClosedGroup::basin);
    return fmt::format("{} closed groups, of {} rows{}", groups.size(), sizes,
                       basins == sizes ? "" : fmt::format(" ({} with the rows that lead only to them)", basins));
}

}  // namespace lowdim::graph
