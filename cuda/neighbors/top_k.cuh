// The kernel that turns a tile of products into lists of neighbours. It forms each pair's lower bound, measures the few
// pairs that may enter a list, and inserts them, so no distance is ever stored.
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

    MatrixView<Neighbor> lists;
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

/// A warp owns a query and its list. Each lane tests four neighbouring products at a time.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) select_nearest(ProductTile<T> tile) {
    const Index query = thread_index() / kWarp;
    if (query >= tile.products.rows) return;
    const Index count = tile.lists.columns;
    Neighbor* list = &tile.lists(query, 0);
    if (tile.first_position == 0) {
        for (Index i = lane_index(); i < count; i += kWarp) list[i] = {};
        __syncwarp();
    }

    const int width = static_cast<int>(tile.products.columns);
    const float own_floor = tile.bound.floor(tile.query_norms[query]);
    float reach = static_cast<float>(list[count - 1].squared_distance);
    unsigned measured = 0;
    for (int first = 0; first < width; first += 4 * kWarp) {
        const int column = first + 4 * lane_index();
        const float4 products =
            column < width ? *reinterpret_cast<const float4*>(&tile.products(query, column)) : float4{};
        const float4 norms = column < width ? *reinterpret_cast<const float4*>(tile.point_norms + column) : float4{};

        // Bit k is set if this lane's k-th point may enter the list.
        const auto candidates = [&] {
            const auto bit = [&](int k, float norm, float product) {
                const bool may_enter = SketchBound::may_reach(own_floor + tile.bound.floor(norm), product, reach);
                return may_enter && column + k < width ? 1U << k : 0;
            };
            return bit(0, norms.x, products.x) | bit(1, norms.y, products.y) | bit(2, norms.z, products.z) |
                   bit(3, norms.w, products.w);
        };
        for (unsigned waiting = candidates(); const unsigned lanes = __ballot_sync(kAllLanes, waiting != 0);) {
            const int lane = __ffs(lanes) - 1;
            const Index row =
                tile.order[tile.first_position + __shfl_sync(kAllLanes, column + __ffs(waiting) - 1, lane)];
            if (lane == lane_index()) waiting &= waiting - 1;
            if (row == tile.first_own_row + query) continue;

            const T* point = &tile.points(row, 0);
            offer(list, count, {squared_distance(&tile.queries(query, 0), point, tile.points.columns, tile.gain), row});
            reach = static_cast<float>(list[count - 1].squared_distance);
            waiting &= candidates();
            ++measured;
        }
    }
    if (lane_index() == 0 && measured > 0) atomicAdd(tile.measured, measured);
}

}  // namespace lowdim::cuda
