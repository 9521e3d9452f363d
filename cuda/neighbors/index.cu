// The search for neighbours: a slab of queries meets the points a tile at a time, each a product and a selection.
#include <cmath>

#include "cuda/algebra/blas.hpp"
#include "cuda/gpu.hpp"
#include "cuda/neighbors/local_problems.cuh"
#include "cuda/neighbors/top_k.cuh"
#include "cuda/storage/blocks.hpp"

namespace lowdim::cuda {
namespace {

/// A warp owns a row of the sketches.
template <Real T>
__global__ void __launch_bounds__(kItemThreads)
    sketch_rows(MatrixView<const T> exact, Scramble order, const double* centre, double gain,
                MatrixView<float> sketches, float* norms) {
    const Index i = thread_index() / kWarp;
    if (i >= exact.rows) return;
    const T* row = &exact(order[i], 0);
    double squares = 0;
    for (Index j = lane_index(); j < exact.columns; j += kWarp) {
        const float value = sketches(i, j) = sketched(row[j], centre[j], gain);
        squares += static_cast<double>(value) * value;
    }
    squares = sum_over_lanes(squares);
    if (lane_index() == 0) norms[i] = sketch_norm(squares);
}

class Sketches {
public:
    Sketches(Context& context, Index most_rows, Index columns)
        : context_(context),
          values_(context, most_rows * device_stride<float>(columns)),
          norms_(context, round_up(most_rows, 4)) {}

    template <Real T>
    MatrixView<const float> fill(MatrixView<const T> exact, Scramble order, const double* centre, double gain) {
        const MatrixView<float> rows = values_.view(exact.rows, exact.columns, device_stride<float>(exact.columns));
        launch(context_, "sketch_rows", sketch_rows<T>, exact.rows * kWarp, exact, order, centre, gain, rows,
               norms_.data());
        return rows;
    }

    const float* norms() const { return norms_.data(); }

private:
    Context& context_;
    Buffer<float> values_;
    Buffer<float> norms_;
};

/// Tensor cores multiply several times as fast in TF32. That changes no result, but its looser bound leaves more pairs
/// to be measured, and the data decides how many. So it serves for as long as they are few.
class ProductChoice {
public:
    ProductChoice(const Context& context, Index columns)
        : columns_(columns),
          tf32_(context.strategies().tf32_candidates() && columns >= 64 && context.card().capability >= 80) {}

    bool tf32() const { return tf32_; }
    SketchBound bound() const { return SketchBound(columns_, tf32_ ? blas::kTf32Error : 0); }

    void learn(double measured_per_query, Index points, Index count) {
        constexpr double kPairsPerMeasurement = 64;
        const double in_any_case = 2 * static_cast<double>(count);
        tf32_ &= measured_per_query < in_any_case + static_cast<double>(points) / kPairsPerMeasurement;
    }

private:
    Index columns_;
    bool tf32_;
};

/// Any query may need any point, so the points cannot be streamed. They stay on the device, with their sketches.
template <Real T>
class SketchedPoints final : public PointIndex {
public:
    SketchedPoints(const SharedContext& context, std::shared_ptr<HostBackend> cpu, MatrixView<const T> points,
                   const Frame& frame)
        : context_(context),
          cpu_(std::move(cpu)),
          uploaded_(points.memory == Memory::host ? context->clone(points) : Matrix<T>()),
          points_(points.memory == Memory::host ? uploaded_ : points),
          centre_(*context, frame.centre),
          gain_(frame.gain),
          order_(points.rows),
          of_points_(*context, points.rows, points.columns),
          sketches_(of_points_.fill(points_, order_, centre_.data(), gain_)) {}

    FoundNeighbors find(const NeighborTask& task) const override;

    void solve(const LocalTask& task) const override {
        const Call call(*context_);
        solve_neighborhoods(*context_, *cpu_, task, points_, gain_);
    }

private:
    SharedContext context_;
    std::shared_ptr<HostBackend> cpu_;
    Matrix<T> uploaded_;
    MatrixView<const T> points_;
    Buffer<double> centre_;
    double gain_;
    Scramble order_;
    Sketches of_points_;
    MatrixView<const float> sketches_;
};

template <Real T>
FoundNeighbors SketchedPoints<T>::find(const NeighborTask& task) const {
    Context& context = *context_;
    const Call call(context);
    const MatrixView<const T> points = points_;
    const MatrixView<const T> queries = task.are_points ? points : task.queries.view<T>();

    // A tile is tall, since a warp takes each row: 8,192 × 2,048 where memory allows.
    const Index room = 2 * task.count + kWarp;  // for candidates
    const Index cells = context.block_bytes() / Index{sizeof(float)};
    const Index height = std::min({std::max<Index>(1, std::llround(2 * std::sqrt(cells))),
                                   block_rows<T>(context, queries.rows, queries.columns),
                                   block_rows<double>(context, queries.rows, (2 * task.count + room) / 2)});
    const Index width = round_up(std::clamp<Index>(cells / height, 1, points.rows), 4);

    const Buffer<float> products(context, height * width);
    const Buffer<Neighbor> lists(context, height * task.count);
    const Buffer<Neighbor> upper_bounds(context, height * task.count);
    const Buffer<Neighbor> candidates(context, height * room);
    const Buffer<int> candidate_counts(context, height);
    Buffer<unsigned long long> measured(context, 1);

    Sketches of_queries(context, height, points.columns);
    ProductChoice choice(context, points.columns);
    std::vector<Neighbor> found(queries.rows * task.count);
    for_each_block<T>(context, queries, height, [&](MatrixView<const T> slab, Index first_query) {
        task.report(static_cast<double>(first_query) / static_cast<double>(queries.rows));
        const MatrixView<const float> left = of_queries.fill(slab, {}, centre_.data(), gain_);
        measured.clear();
        for (Index first = 0; first < points.rows; first += width) {
            const MatrixView<float> tile = products.view(slab.rows, std::min(width, points.rows - first), width);
            blas::row_products(context, left, sketches_.slice_rows(first, tile.columns), tile, choice.tf32());
            launch(context, "select_nearest", select_nearest<T>, slab.rows * kWarp,
                   {.products = tile,
                    .query_norms = of_queries.norms(),
                    .point_norms = of_points_.norms() + first,
                    .bound = choice.bound(),
                    .queries = slab,
                    .points = points,
                    .order = order_,
                    .first_position = first,
                    .first_own_row = task.are_points ? first_query : -slab.rows,
                    .gain = gain_,
                    .lists = lists.view(slab.rows, task.count, task.count),
                    .upper_bounds = upper_bounds.view(slab.rows, task.count, task.count),
                    .candidates = candidates.view(slab.rows, room, room),
                    .candidate_counts = candidate_counts.data(),
                    .measured = measured.data()});
        }
        lists.queue_download(std::span(found).subspan(first_query * task.count, slab.rows * task.count));
        choice.learn(static_cast<double>(measured.front()) / static_cast<double>(slab.rows), points.rows, task.count);
    });
    return {std::move(found)};
}

}  // namespace

std::unique_ptr<PointIndex> Gpu::index(const Samples& points, const Frame& frame) {
    const Call call(*context_);
    if (points.is<float>()) return std::make_unique<SketchedPoints<float>>(context_, cpu_, points.view<float>(), frame);
    return std::make_unique<SketchedPoints<double>>(context_, cpu_, points.view<double>(), frame);
}

}  // namespace lowdim::cuda
