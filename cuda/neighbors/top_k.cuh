// The kernel that turns tiles of products into lists of neighbours. The products bound each pair's distance from both
// sides. A query's kth lowest upper bound is its reach, and a point whose lower bound lies within that is a candidate.
// Only those that are still candidates at the end are measured, so no distance is ever stored.
#pragma once

#include "cuda/launch.cuh"

namespace lowdim::cuda {

template <Real T>
struct ProductTile {
    MatrixView<const float> products;  ///< of sketches: a row per query, each starting at a multiple of 16 bytes
    const float* query_norms;
    const float* point_norms;  ///< of this tile's points, aligned and padded likewise
    SketchBound bound;

    MatrixView<const T> queries;  ///< of this tile
    MatrixView<const T> points;   ///< all of them
    Scramble order;
    Index first_position;  ///< of this tile's points in that order
    Index first_own_row;   ///< the point that the first query is, or so negative that none is
    double gain;

    // A row of each for every query. Candidates hold their lower bounds, in no order.
    MatrixView<Neighbor> lists;
    MatrixView<Neighbor> upper_bounds;
    MatrixView<Neighbor> candidates;
    int* candidate_counts;
    unsigned long long* measured;  ///< counts the exact distances
};

/// The distance of backend/formulas/distance.hpp. Every lane of the warp takes part, and gets the result.
template <Real T>
__device__ double squared_distance(const T* a, const T* b, Index columns, double gain) {
    static_assert(kDistanceLanes == kWarp);
    if (columns <= kMostColumnsInOrder) return sum_squared_differences(a, b, columns, gain);
    return sum_over_lanes(sum_squared_differences(a, b, columns, gain, lane_index(), kWarp));
}

/// The warp puts the candidate in its place in a sorted list, if it has one. Each lane moves one entry up.
inline __device__ void offer(Neighbor* list, Index count, const Neighbor& candidate) {
    for (Index i = count - 1 - lane_index();; i -= kWarp) {
        const bool gives_way = i >= 0 && candidate < list[i];
        const Neighbor before = gives_way && i > 0 ? list[i - 1] : Neighbor{-1, 0};
        const bool all_give_way = __all_sync(kAllLanes, gives_way);
        __syncwarp();
        if (gives_way) list[i] = candidate < before ? before : candidate;
        __syncwarp();
        if (!all_give_way) return;
    }
}

/// One query's search, as a whole warp runs it.
template <Real T>
class QuerySearch {
public:
    __device__ QuerySearch(const ProductTile<T>& tile, Index query)
        : tile_(tile),
          query_(query),
          count_(tile.lists.columns),
          list_(&tile.lists(query, 0)),
          upper_bounds_(&tile.upper_bounds(query, 0)),
          candidates_(&tile.candidates(query, 0)),
          held_(tile.first_position > 0 ? tile.candidate_counts[query] : 0) {
        for (Index i = lane_index(); i < count_ && tile.first_position == 0; i += kWarp)
            list_[i] = upper_bounds_[i] = {};
        __syncwarp();
        update_reach();
    }

    __device__ float reach() const { return reach_; }

    /// A bound that is NaN rules nothing out.
    __device__ void add(Index row, float lower, float upper) {
        if (held_ == tile_.candidates.columns) {
            drop_unreachable();
            if (4 * held_ > 3 * tile_.candidates.columns) measure();  // the bounds cannot tell these apart
        }
        if (lane_index() == 0) candidates_[held_] = {lower, row};
        ++held_;
        if (upper < reach_) offer(upper_bounds_, count_, {upper, row});
        update_reach();
    }

    /// Measures the candidates that are still within reach, and forgets them all.
    __device__ void measure() {
        __syncwarp();
        unsigned measured = 0;
        for (int i = 0; i < held_; ++i) {
            const Neighbor candidate = candidates_[i];
            if (candidate.squared_distance > reach_) continue;
            const T* point = &tile_.points(candidate.row, 0);
            offer(
                list_, count_,
                {squared_distance(&tile_.queries(query_, 0), point, tile_.points.columns, tile_.gain), candidate.row});
            update_reach();
            ++measured;
        }
        __syncwarp();
        held_ = 0;
        if (lane_index() == 0 && measured > 0) atomicAdd(tile_.measured, measured);
    }

    __device__ void pause() const {
        __syncwarp();
        if (lane_index() == 0) tile_.candidate_counts[query_] = held_;
    }

private:
    __device__ void update_reach() {
        reach_ = static_cast<float>(
            std::min(list_[count_ - 1].squared_distance, upper_bounds_[count_ - 1].squared_distance));
    }

    __device__ void drop_unreachable() {
        __syncwarp();
        int kept = 0;
        for (int first = 0; first < held_; first += kWarp) {
            const int i = first + lane_index();
            const Neighbor candidate = candidates_[std::min(i, held_ - 1)];
            const bool stays = i < held_ && !(candidate.squared_distance > reach_);
            const unsigned staying = __ballot_sync(kAllLanes, stays);
            __syncwarp();
            if (stays) candidates_[kept + __popc(staying & ((1U << lane_index()) - 1))] = candidate;
            kept += __popc(staying);
        }
        held_ = kept;
    }

    const ProductTile<T>& tile_;
    Index query_;
    Index count_;
    Neighbor* list_;
    Neighbor* upper_bounds_;
    Neighbor* candidates_;
    int held_;
    float reach_;
};

/// A warp owns a query. Each lane tests four neighbouring products at a time.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) select_nearest(const __grid_constant__ ProductTile<T> tile) {
    const Index query = thread_index() / kWarp;
    if (query >= tile.products.rows) return;
    QuerySearch<T> search(tile, query);

    const int width = static_cast<int>(tile.products.columns);
    const float own_floor = tile.bound.floor(tile.query_norms[query]);
    const float own_ceiling = tile.bound.ceiling(tile.query_norms[query]);
    for (int first = 0; first < width; first += 4 * kWarp) {
        const int column = first + 4 * lane_index();
        const float4 products =
            column < width ? *reinterpret_cast<const float4*>(&tile.products(query, column)) : float4{};
        const float4 norms = column < width ? *reinterpret_cast<const float4*>(tile.point_norms + column) : float4{};

        // Bit k is set if this lane's k-th point is within reach.
        const auto within_reach = [&] {
            const auto bit = [&](int k, float norm, float product) {
                const bool may_enter =
                    SketchBound::may_reach(own_floor + tile.bound.floor(norm), product, search.reach());
                return may_enter && column + k < width ? 1U << k : 0;
            };
            return bit(0, norms.x, products.x) | bit(1, norms.y, products.y) | bit(2, norms.z, products.z) |
                   bit(3, norms.w, products.w);
        };
        for (unsigned waiting = within_reach(); const unsigned lanes = __ballot_sync(kAllLanes, waiting != 0);) {
            const int lane = __ffs(lanes) - 1;
            const int place = __shfl_sync(kAllLanes, column + __ffs(waiting) - 1, lane);
            const Index row = tile.order[tile.first_position + place];
            if (lane == lane_index()) waiting &= waiting - 1;
            if (row == tile.first_own_row + query) continue;

            const float norm = tile.point_norms[place];
            const float twice = 2 * tile.products(query, place);
            search.add(row, own_floor + tile.bound.floor(norm) - twice, own_ceiling + tile.bound.ceiling(norm) - twice);
            waiting &= within_reach();
        }
    }
    if (tile.first_position + width == tile.points.rows) search.measure();
    search.pause();
}

}  // namespace lowdim::cuda
