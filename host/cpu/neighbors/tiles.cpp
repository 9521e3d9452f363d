// The search in many dimensions. One product gives a tile of pairs their lower bounds, and the few pairs that may enter
// a list get their exact distance. Among the points themselves, each pair is met once and serves both its lists.
#include <mutex>

#include "core/parallel.hpp"
#include "core/precision.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/neighbors/nearest.hpp"

namespace lowdim::cpu {
namespace {

using backend::SketchBound;

/// Rows in the order in which they are met.
template <Real T>
struct Sketches {
    MatrixView<const T> exact;
    double gain;
    backend::Scramble order;
    Matrix<float> rows;
    std::vector<float> floors;
};

template <Real T>
LOWDIM_VECTORIZED float sketch_row(const T* row, const backend::Frame& frame, float* sketch) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (std::size_t j = 0; j < frame.centre.size(); ++j) {
        sketch[j] = backend::sketched(row[j], frame.centre[j], frame.gain);
        squares += static_cast<double>(sketch[j]) * sketch[j];
    }
    return backend::sketch_norm(squares);
}

template <Real T>
Sketches<T> sketch(MatrixView<const T> exact, const backend::Frame& frame, int threads) {
    Sketches<T> made{
        exact, frame.gain, backend::Scramble(exact.rows), {exact.rows, exact.columns}, std::vector<float>(exact.rows)};
    const SketchBound bound(exact.columns);
    share_out(exact.rows, workers_for(exact.rows * exact.columns, threads), [&](int, Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            made.floors[i] = bound.floor(sketch_row(&exact(made.order[i], 0), frame, &made.rows(i, 0)));
        }
    });
    return made;
}

template <Real T>
class Tiles {
public:
    Tiles(const backend::NeighborTask& task, const Sketches<T>& points, const Sketches<T>& queries)
        : task_(task),
          points_(points),
          queries_(queries),
          mutual_(&points == &queries),
          side_(points.exact.columns < 128 ? 256 : 768),
          lists_(queries.exact.rows * task.count),
          reach_(queries.exact.rows, HUGE_VALF),
          no_reach_(side_, 0),
          locks_(divide_up(queries.exact.rows, side_)) {}

    /// Tiles go diagonal by diagonal, so those in hand at one time seldom share a list. The diagonals of a mutual
    /// search wrap around, and half of them hold every pair of blocks.
    std::vector<Neighbor> run(int threads) && {
        const Index down = std::ssize(locks_);
        const Index across = divide_up(points_.exact.rows, side_);
        const Index tiles = mutual_ ? down * (down + 1) / 2 : down * across;
        const int workers = static_cast<int>(std::min<Index>(threads, tiles));
        const Index per_round = 8 + (Index{1} << 32) / (side_ * side_ * (points_.exact.columns + 16));
        Matrix<float> products(workers, side_ * side_);
        deal_out(tiles, workers, per_round, task_.report, [&](int worker, Index tile) {
            search(tile % down, (tile % down + tile / down) % across, &products(worker, 0));
        });
        return std::move(lists_);
    }

private:
    MatrixView<const float> block_of(const Sketches<T>& sketches, Index block) const {
        return sketches.rows.view().slice_rows(block * side_, std::min(side_, sketches.exact.rows - block * side_));
    }

    void search(Index query_block, Index point_block, float* scratch) {
        const MatrixView<const float> left = block_of(queries_, query_block);
        const MatrixView<const float> right = block_of(points_, point_block);
        const MatrixView<float> products{scratch, left.rows, right.rows};
        const bool on_diagonal = mutual_ && query_block == point_block;
        if (on_diagonal) {
            blas::row_products(left, products);
        } else {
            blas::multiply(left, false, right, true, products);
        }

        const std::scoped_lock first(locks_[mutual_ ? std::min(query_block, point_block) : query_block]);
        std::unique_lock<std::mutex> second;
        if (mutual_ && !on_diagonal) second = std::unique_lock(locks_[std::max(query_block, point_block)]);
        for (Index i = 0; i < products.rows; ++i) {
            scan(query_block * side_ + i, point_block * side_, products.row(i).first(on_diagonal ? i : right.rows));
        }
    }

    /// One query against the points from `first` on. Most runs of them hold no candidate, which one vector loop shows.
    LOWDIM_VECTORIZED void scan(Index query, Index first, std::span<const float> products) {
        constexpr Index kRun = 64;
        const float own_floor = queries_.floors[query];
        const float* floors = &points_.floors[first];
        const float* reach = mutual_ ? &reach_[first] : no_reach_.data();
        const auto may_enter = [&](Index j, float own_reach) {
            return SketchBound::may_reach(own_floor + floors[j], products[j],
                                          reach[j] > own_reach ? reach[j] : own_reach);
        };
        const auto any_in_run = [&](Index begin) {
            const float own_reach = reach_[query];
            int any = 0;
#pragma omp simd reduction(| : any)
            for (Index j = begin; j < begin + kRun; ++j) any |= static_cast<int>(may_enter(j, own_reach));
            return any != 0;
        };
        for (Index begin = 0; begin < std::ssize(products); begin += kRun) {
            const Index end = std::min(begin + kRun, std::ssize(products));
            if (end - begin == kRun && !any_in_run(begin)) continue;
            for (Index j = begin; j < end; ++j) {
                if (may_enter(j, reach_[query])) measure(query, first + j);
            }
        }
    }

    [[gnu::always_inline]] void measure(Index query, Index point) {
        const Index query_row = queries_.order[query];
        const Index point_row = points_.order[point];
        const double squared = squared_distance(&queries_.exact(query_row, 0), &points_.exact(point_row, 0),
                                                points_.exact.columns, points_.gain);
        reach_[query] = enter(query_row, {squared, point_row});
        if (mutual_) reach_[point] = enter(point_row, {squared, query_row});
    }

    /// Returns the list's new reach.
    float enter(Index row, const Neighbor& candidate) {
        const std::span list = std::span(lists_).subspan(row * task_.count, task_.count);
        offer(list, candidate);
        return static_cast<float>(list.back().squared_distance);
    }

    const backend::NeighborTask& task_;
    const Sketches<T>& points_;
    const Sketches<T>& queries_;
    bool mutual_;
    Index side_;
    std::vector<Neighbor> lists_;
    std::vector<float> reach_;  ///< the last squared distance in each list, in the order of the sketches
    std::vector<float> no_reach_;
    std::vector<std::mutex> locks_;  ///< of each block's lists
};

}  // namespace

TileSearch sketch_points(const Samples& points, const backend::Frame& frame, int threads) {
    return with_dtype(points.dtype(), [&]<Real T>(T) -> TileSearch {
        const auto own = std::make_shared<const Sketches<T>>(sketch(points.view<T>(), frame, threads));
        return [own, &frame](const backend::NeighborTask& task) {
            if (task.are_points) return Tiles<T>(task, *own, *own).run(task.threads);
            return Tiles<T>(task, *own, sketch(task.queries.view<T>(), frame, task.threads)).run(task.threads);
        };
    });
}

}  // namespace lowdim::cpu
