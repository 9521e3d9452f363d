// LLE's weights, a batch of queries at a time: their steps, one batched product, and a small solve for each.
#pragma once

#include "backend/formulas/barycenter.hpp"
#include "core/parallel.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/launch.cuh"
#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {

/// A thread owns an element. Each query has `count` rows of `steps`, one towards each neighbour.
template <Real T>
__global__ void __launch_bounds__(kItemThreads)
    gather_steps(MatrixView<const T> points, MatrixView<const T> queries, const Neighbor* neighbors, Index count,
                 double gain, MatrixView<double> steps) {
    const Index step = thread_index() / steps.columns;
    const Index column = thread_index() % steps.columns;
    if (step >= steps.rows) return;
    steps(step, column) = (double{points(neighbors[step].row, column)} - queries(step / count, column)) * gain;
}

/// A thread owns a query.
static __global__ void __launch_bounds__(kItemThreads)
    solve_barycenters(double* grams, double reg, MatrixView<double> weights) {
    const Index query = thread_index();
    const Index count = weights.columns;
    if (query < weights.rows) {
        solve_barycenter({grams + query * count * count, count, count}, reg, &weights(query, 0));
    }
}

/// One thread of a GPU would take longer over a system of more neighbours than a display's watchdog allows.
inline constexpr Index kMostNeighborsOnDevice = 128;

inline void solve_on_host(const Buffer<double>& on_device, double reg, MatrixView<double> weights) {
    const Index count = weights.columns;
    std::vector<double> grams(weights.rows * count * count);
    on_device.download(grams);
    share_out(weights.rows, thread_count(), [&](int, Index begin, Index end) {
        for (Index query = begin; query < end; ++query)
            solve_barycenter({&grams[query * count * count], count, count}, reg, &weights(query, 0));
    });
}

/// The weights of `PointIndex::weigh`, for points in device memory.
template <Real T>
Matrix<double> barycenters(Context& context, const NeighborTask& task, MatrixView<const T> points, double gain,
                           std::span<const Neighbor> neighbors, double reg) {
    const MatrixView<const T> queries = task.are_points ? points : task.queries.view<T>();
    const Index count = task.count;
    const Index columns = points.columns;
    const Index batch = block_rows<double>(context, queries.rows, divide_up(count * (columns + count + 3), 4));
    Buffer<Neighbor> lists(context, batch * count);
    const Buffer<double> steps(context, batch * count * columns);
    const Buffer<double> grams(context, batch * count * count);
    const Buffer<double> solved(context, batch * count);

    Matrix<double> weights(queries.rows, count);
    for_each_block<T>(context, queries, batch, [&](MatrixView<const T> block, Index first) {
        task.report(static_cast<double>(first) / static_cast<double>(queries.rows));
        const MatrixView<double> stacked = steps.view(block.rows * count, columns, columns);
        const MatrixView<double> results = solved.view(block.rows, count, count);
        lists.upload(neighbors.subspan(first * count, stacked.rows));
        launch(context, "gather_steps", gather_steps<T>, stacked.rows * columns, points, block, lists.data(), count,
               gain, stacked);
        blas::stacked_row_products(context, stacked, count, grams.data());
        if (count > kMostNeighborsOnDevice)
            return solve_on_host(grams, reg, weights.view().slice_rows(first, block.rows));
        launch(context, "solve_barycenters", solve_barycenters, block.rows, grams.data(), reg, results);
        context.copy(results, weights.view().slice_rows(first, block.rows));
    });
    return weights;
}

}  // namespace lowdim::cuda
