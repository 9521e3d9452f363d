// The sums over a block's gaps are products with its mask. Systems lie entry by entry, so that neighbouring threads
// read neighbouring words.
#include "cuda/algebra/blas.hpp"
#include "cuda/gpu.hpp"
#include "cuda/launch.cuh"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {
namespace {

/// A thread owns an element of `mask`, which is 1 at a gap and in its last column. The gaps of `z` become 0.
__global__ void __launch_bounds__(kItemThreads) close_gaps(MatrixView<double> z, MatrixView<double> mask) {
    const Index row = thread_index() / mask.columns;
    const Index column = thread_index() % mask.columns;
    if (row >= z.rows) return;
    const bool is_gap = column == z.columns || isnan(z(row, column));
    mask(row, column) = is_gap ? 1 : 0;
    if (is_gap && column < z.columns) z(row, column) = 0;
}

/// A thread owns a row of the data, and so a column of `systems`. With no `weights` it only finds the scores.
__global__ void __launch_bounds__(kItemThreads)
    solve_gaps(GapSystem system, MatrixView<double> systems, MatrixView<double> scores, const double* weights,
               bool about_scores) {
    const Index row = thread_index();
    if (row >= systems.columns) return;
    const auto at = [&](Index place) -> double& { return systems(place, row); };
    system.solve(at, [](double& sum, double pivot) { sum += log(pivot); });
    for (Index a = 0; a < scores.columns; ++a) scores(row, a) = at(system.scores() + a);
    if (weights != nullptr) system.expect(at, double{weights[row]}, about_scores);
}

template <Real T>
GapSums expect_in_blocks(Context& context, const GapTask& task) {
    const Samples& samples = task.z.samples;
    const GapSystem system = task.system();
    const Index columns = samples.columns();
    const Index order = task.loadings.columns;
    const bool sums = task.sums != GapTask::Sums::none;
    const Index length = block_rows<double>(context, samples.rows(), std::max(columns + 1, system.size()));
    const Buffer<ColumnScale> scaling(context, task.z.scaling);
    const Matrix<double> terms = context.clone(task.terms.slice_columns(0, system.summed()));
    const Matrix<double> loadings = context.clone(task.loadings);
    const Buffer<double> scaled(context, length * columns);
    const Buffer<double> masks(context, length * (columns + 1));
    const Buffer<double> entries(context, length * system.size());
    const Buffer<double> scored(context, length * order);
    Buffer<double> weights(context, length);
    GapSums total{context.matrix<double>(columns + 1, system.summed()), context.matrix<double>(columns, order)};

    for_each_block<T>(context, samples, length, [&](MatrixView<const T> block, Index first) {
        task.z.report(first, samples.rows());
        const MatrixView<double> z = scaled.view(block.rows, columns, columns);
        const MatrixView<double> mask = masks.view(block.rows, columns + 1, columns + 1);
        const MatrixView<double> systems = entries.view(system.summed(), block.rows, block.rows);
        const MatrixView<double> sides = systems.slice_rows(system.scores(), order);
        const MatrixView<double> scores = scored.view(block.rows, order, order);
        scale_rows<T>(context, scaling.data(), Direction::forward, {block}, z);
        launch(context, "close_gaps", close_gaps, mask.rows * mask.columns, z, mask);
        blas::multiply<double>(context, terms, true, mask, true, systems);
        blas::multiply<double>(context, loadings, true, z, true, sides);
        if (sums) weights.upload(task.weights.subspan(first, block.rows));
        launch(context, "solve_gaps", solve_gaps, block.rows, system, systems, scores, sums ? weights.data() : nullptr,
               task.sums == GapTask::Sums::covariances);
        if (task.scores.rows > 0) context.queue_copy(scores, task.scores.slice_rows(first, block.rows));
        if (!sums) return;
        blas::multiply<double>(context, mask, true, systems, true, total.lacking, 1, first > 0 ? 1 : 0);
        blas::multiply<double>(context, z, true, sides, true, total.products, 1, first > 0 ? 1 : 0);
    });

    GapSums fetched;
    if (sums) {
        fetched = {{columns + 1, system.summed()}, {columns, order}};
        context.queue_copy(total.lacking.view(), fetched.lacking.view());
        context.queue_copy(total.products.view(), fetched.products.view());
    }
    context.wait();
    return fetched;
}

}  // namespace

GapSums Gpu::expect(const GapTask& task) {
    const Call call(*context_);
    return with_precision(task.z.samples, Dtype::f64,
                          [&]<Real T>(T, auto) { return expect_in_blocks<T>(*context_, task); });
}

}  // namespace lowdim::cuda
