#include <cmath>
#include <numeric>

#include "backend/formulas/barycenter.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/cpu.hpp"
#include "cpu/neighbors/nearest.hpp"

namespace lowdim::cpu {
namespace {

template <Real T>
LOWDIM_VECTORIZED void step_between(const T* from, const T* to, double gain, std::span<double> step) {
#pragma omp simd
    for (std::size_t j = 0; j < step.size(); ++j) step[j] = (static_cast<double>(to[j]) - from[j]) * gain;
}

/// The lower triangle of gram = steps · stepsᵀ.
void products_of(MatrixView<const double> steps, MatrixView<double> gram) {
    constexpr Index kWorthACall = 512;
    if (steps.rows * steps.columns >= kWorthACall) return blas::row_products(steps, gram);
    for (Index i = 0; i < steps.rows; ++i) {
        for (Index j = 0; j <= i; ++j)
            gram(i, j) = std::inner_product(&steps(i, 0), &steps(i, steps.columns), &steps(j, 0), 0.0);
    }
}

template <Real T>
Matrix<double> barycenters(const NeighborTask& task, MatrixView<const T> points, double gain,
                           std::span<const Neighbor> neighbors, double reg) {
    const MatrixView<const T> queries = task.queries.view<T>();
    const Index count = task.count;
    const Index columns = points.columns;
    const Index per_task = 1 + (Index{1} << 18) / (count * count * (columns + count));
    Matrix<double> weights(queries.rows, count);
    Matrix<double> scratch(task.threads, count * (columns + count) + 16);  // padded, so that no two share a cache line
    deal_out(divide_up(queries.rows, per_task), task.threads, 256, task.report, [&](int worker, Index piece) {
        const MatrixView<double> steps{&scratch(worker, 0), count, columns};
        const MatrixView<double> gram{&scratch(worker, count * columns), count, count};
        for (Index query = piece * per_task; query < std::min((piece + 1) * per_task, queries.rows); ++query) {
            for (Index i = 0; i < count; ++i) {
                step_between(&queries(query, 0), &points(neighbors[query * count + i].row, 0), gain, steps.row(i));
            }
            products_of(steps, gram);
            solve_barycenter(gram, reg, &weights(query, 0));
        }
    });
    return weights;
}

/// Builds a k-d tree or the points' sketches when a search first needs them.
class TreeOrTiles final : public PointIndex {
public:
    TreeOrTiles(Samples points, Frame frame) : points_(std::move(points)), frame_(std::move(frame)) {}

    std::vector<Neighbor> find(const NeighborTask& task) const override {
        if (const std::optional<double> most_visits = tree_allowance(task)) {
            if (auto found = built(tree_, [&] { return build_tree(points_, frame_.gain); })(task, *most_visits))
                return std::move(*found);
        }
        return built(tiles_, [&] { return sketch_points(points_, frame_, task.threads); })(task);
    }

    Matrix<double> weigh(const NeighborTask& task, std::span<const Neighbor> neighbors, double reg) const override {
        return with_dtype(points_.dtype(),
                          [&]<Real T>(T) { return barycenters(task, points_.view<T>(), frame_.gain, neighbors, reg); });
    }

private:
    /// No lock is held while it builds, since a child of fork would inherit that.
    template <class Search>
    static Search built(std::atomic<std::shared_ptr<const Search>>& kept, const auto& build) {
        if (!kept.load()) kept = std::make_shared<const Search>(build());
        return *kept.load();
    }

    /// How many points a k-d tree may measure for each query, and still be faster than the tiles. Nothing, if the
    /// queries so far do not repay building it to find out. That depends on the data's own dimension, which its columns
    /// only bound.
    std::optional<double> tree_allowance(const NeighborTask& task) const {
        const auto points = static_cast<double>(points_.rows());
        const auto queries = static_cast<double>(queries_ += task.queries.rows());
        const auto columns = static_cast<double>(points_.columns());

        // In nanoseconds of one Zen 3 core. The tree is built on one thread.
        const double per_pair = 0.8 + 0.033 * columns;
        const double per_visit = 10 + 2 * columns;
        const double tiles_per_query = (task.are_points ? 0.5 : 1) * points * per_pair + 5000;
        const double building = points * std::log2(points) * (15 + 4 * columns) * task.threads;
        const double share_at_risk = columns <= 8 ? 1 : 0.05;
        if (building > share_at_risk * queries * tiles_per_query) return std::nullopt;
        return tiles_per_query / per_visit;
    }

    Samples points_;
    Frame frame_;
    mutable std::atomic<Index> queries_ = 0;
    mutable std::atomic<std::shared_ptr<const TreeSearch>> tree_;
    mutable std::atomic<std::shared_ptr<const TileSearch>> tiles_;
};

}  // namespace

std::unique_ptr<PointIndex> Cpu::index(const Samples& points, const Frame& frame) {
    return std::make_unique<TreeOrTiles>(points, frame);
}

}  // namespace lowdim::cpu
