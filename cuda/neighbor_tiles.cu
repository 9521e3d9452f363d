// The search for neighbours: a slab of queries meets the points a tile at a time, each a product and a selection.
#include <cmath>

#include "cuda/blas.hpp"
#include "cuda/blocks.hpp"
#include "cuda/neighborhoods.hpp"
#include "cuda/top_k.cuh"

namespace lowdim::cuda {
namespace {

/// A warp owns a row of the sketches.
template <Real T>
__global__ void __launch_bounds__(kItemThreads)
    sketch_rows(MatrixView<const T> exact, backend::Scramble order, const double* centre, double gain,
                MatrixView<float> sketches, float* norms) {
    const Index i = thread_index() / kWarp;
    if (i >= exact.rows) return;
    const T* row = &exact(order[i], 0);
    double squares = 0;
    for (Index j = lane_index(); j < exact.columns; j += kWarp) {
        const float value = sketches(i, j) = backend::sketched(row[j], centre[j], gain);
        squares += static_cast<double>(value) * value;
    }
    squares = sum_over_lanes(squares);
    if (lane_index() == 0) norms[i] = backend::sketch_norm(squares);
}

class Sketches {
public:
    Sketches(Context& context, Index most_rows, Index columns)
        : context_(context),
          values_(context, most_rows * device_stride<float>(columns)),
          norms_(context, backend::round_up(most_rows, 4)) {}

    template <Real T>
    MatrixView<const float> fill(MatrixView<const T> exact, backend::Scramble order, const double* centre,
                                 double gain) {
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
          tf32_(context.strategies().tf32_candidates && columns >= 64 &&
                context.attribute(cudaDevAttrComputeCapabilityMajor) >= 8) {}

    bool tf32() const { return tf32_; }
    backend::SketchBound bound() const { return backend::SketchBound(columns_, tf32_ ? blas::kTf32Error : 0); }

    void learn(double measured_per_query, Index points, Index count) {
        constexpr double kPairsPerMeasurement = 64;
        const double in_any_case = 2 * static_cast<double>(count) * std::log(points);
        tf32_ &= measured_per_query < in_any_case + static_cast<double>(points) / kPairsPerMeasurement;
    }

private:
    Index columns_;
    bool tf32_;
};

}  // namespace

template <Real T>
std::vector<Neighbor> search_tiles(Context& context, const backend::NeighborTask& task, MatrixView<const T> points,
                                   MatrixView<const T> queries) {
    // A tile is tall, since a warp takes each row: 8,192 × 2,048 where memory allows.
    const Index cells = context.block_bytes() / Index{sizeof(float)};
    const Index height = std::min({std::max<Index>(1, std::llround(2 * std::sqrt(cells))),
                                   block_rows<T>(context, queries.rows, queries.columns),
                                   block_rows<double>(context, queries.rows, 2 * task.count)});
    const Index width = backend::round_up(std::clamp<Index>(cells / height, 1, points.rows), 4);

    const Buffer<double> centre(context, task.frame.centre);
    const Buffer<float> products(context, height * width);
    const Buffer<Neighbor> lists(context, height * task.count);
    Buffer<unsigned long long> measured(context, 1);
    Sketches of_points(context, points.rows, points.columns);
    Sketches of_queries(context, height, points.columns);
    const backend::Scramble order(points.rows);
    const MatrixView<const float> all = of_points.fill(points, order, centre.data(), task.frame.gain);

    ProductChoice choice(context, points.columns);
    std::vector<Neighbor> found(queries.rows * task.count);
    for_each_block<T>(context, {queries}, height, [&](MatrixView<const T> slab, Index first_query) {
        task.report(static_cast<double>(first_query) / static_cast<double>(queries.rows));
        const MatrixView<const float> left = of_queries.fill(slab, {}, centre.data(), task.frame.gain);
        measured.clear();
        for (Index first = 0; first < points.rows; first += width) {
            const MatrixView<float> tile = products.view(slab.rows, std::min(width, points.rows - first), width);
            blas::row_products(context, left, all.slice_rows(first, tile.columns), tile, choice.tf32());
            launch(context, "select_nearest", select_nearest<T>, slab.rows * kWarp,
                   {.products = tile,
                    .query_norms = of_queries.norms(),
                    .point_norms = of_points.norms() + first,
                    .bound = choice.bound(),
                    .queries = slab,
                    .points = points,
                    .order = order,
                    .first_position = first,
                    .first_own_row = task.queries ? -slab.rows : first_query,
                    .gain = task.frame.gain,
                    .lists = lists.view(slab.rows, task.count, task.count),
                    .measured = measured.data()});
        }
        lists.download(std::span(found).subspan(first_query * task.count, slab.rows * task.count));
        if (choice.tf32()) {
            choice.learn(static_cast<double>(measured.front()) / static_cast<double>(slab.rows), points.rows,
                         task.count);
        }
    });
    return found;
}

template std::vector<Neighbor> search_tiles(Context&, const backend::NeighborTask&, MatrixView<const float>,
                                            MatrixView<const float>);
template std::vector<Neighbor> search_tiles(Context&, const backend::NeighborTask&, MatrixView<const double>,
                                            MatrixView<const double>);

}  // namespace lowdim::cuda
