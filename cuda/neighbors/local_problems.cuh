// LLE's local problems, a batch of queries at a time: their steps, one batched product, and a small solve for each.
#pragma once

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
    solve_locals(LocalProblem problem, double* grams, Index count, MatrixView<double> out) {
    const Index query = thread_index();
    if (query < out.rows)
        solve_local(problem, {grams + query * count * count, count, count},
                    {&out(query, 0), out.columns / count, count});
}

/// Whether one thread of a GPU ends this problem in less time than a display's watchdog allows.
inline bool suits_a_thread(const LocalProblem& problem, Index count, Index rows) {
    return count <= 128 && (problem.kind == LocalProblem::weights || rows * rows * count <= Index{1} << 14);
}

/// `PointIndex::solve`, for points in device memory.
template <Real T>
void solve_neighborhoods(Context& context, HostBackend& cpu, const LocalTask& task, MatrixView<const T> points,
                         double gain) {
    const MatrixView<const T> queries = task.search.are_points ? points : task.search.queries.view<T>();
    const Index count = task.search.count;
    const Index columns = points.columns;
    const Index width = task.out.columns;
    const Index batch = block_rows<double>(context, queries.rows, divide_up(count * (columns + count + 2) + width, 4));
    Buffer<Neighbor> lists(context, batch * count);
    const Buffer<double> steps(context, batch * count * columns);
    const Buffer<double> grams(context, batch * count * count);
    const Buffer<double> solved(context, batch * width);

    for_each_block<T>(context, queries, batch, [&](MatrixView<const T> block, Index first) {
        task.search.report(static_cast<double>(first) / static_cast<double>(queries.rows));
        const MatrixView<double> stacked = steps.view(block.rows * count, columns, columns);
        const MatrixView<double> out = task.out.slice_rows(first, block.rows);
        lists.upload(task.neighbors.subspan(first * count, stacked.rows));
        launch(context, "gather_steps", gather_steps<T>, stacked.rows * columns, points, block, lists.data(), count,
               gain, stacked);
        blas::stacked_row_products(context, stacked, count, grams.data());
        if (suits_a_thread(task.problem, count, width / count)) {
            const MatrixView<double> results = solved.view(block.rows, width, width);
            launch(context, "solve_locals", solve_locals, block.rows, task.problem, grams.data(), count, results);
            context.copy(results, out);
        } else {
            Matrix<double> on_host(stacked.rows, count);
            context.copy(grams.view(stacked.rows, count, count), on_host.view());
            cpu.solve_grams(task.problem, on_host, out);
        }
    });
}

}  // namespace lowdim::cuda
