#include <cmath>
#include <numeric>

#include "backend/barycenter.hpp"
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"
#include "cpu/neighbors/nearest.hpp"
#include "cpu/parallel.hpp"
#include "cpu/vectorized.hpp"

namespace lowdim::cpu {
namespace {

/// How many points a k-d tree may measure for each query, and still be faster than the tiles. Nothing, if building it
/// to find out is not worth the time. That depends on the data's own dimension, which its columns only bound.
std::optional<double> tree_allowance(const backend::NeighborTask& task, int threads) {
    const auto points = static_cast<double>(task.points.rows());
    const auto queries = static_cast<double>(task.query_rows());
    const auto columns = static_cast<double>(task.points.columns());

    // In nanoseconds of one Zen 3 core. The tree is built on one thread.
    const double per_pair = 0.8 + 0.033 * columns;
    const double per_visit = 10 + 2 * columns;
    const double tiles_per_query = (task.queries ? 1 : 0.5) * points * per_pair + 5000;
    const double building = points * std::log2(points) * (15 + 4 * columns) * threads;

    const double share_at_risk = columns <= 8 ? 1 : 0.05;
    if (building > share_at_risk * queries * tiles_per_query) return std::nullopt;
    return tiles_per_query / per_visit;
}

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
Matrix<double> barycenters(const backend::NeighborTask& task, MatrixView<const T> points, MatrixView<const T> queries,
                           std::span<const Neighbor> neighbors, double reg, int threads) {
    const Index count = task.count;
    const Index columns = points.columns;
    const Index per_task = 1 + (Index{1} << 18) / (count * count * (columns + count));
    Matrix<double> weights(queries.rows, count);
    Matrix<double> scratch(threads, count * (columns + count) + 16);  // padded, so that no two share a cache line
    deal_out(backend::divide_up(queries.rows, per_task), threads, 256, task.report, [&](int worker, Index piece) {
        const MatrixView<double> steps{&scratch(worker, 0), count, columns};
        const MatrixView<double> gram{&scratch(worker, count * columns), count, count};
        for (Index query = piece * per_task; query < std::min((piece + 1) * per_task, queries.rows); ++query) {
            for (Index i = 0; i < count; ++i) {
                step_between(&queries(query, 0), &points(neighbors[query * count + i].row, 0), task.frame.gain,
                             steps.row(i));
            }
            products_of(steps, gram);
            backend::solve_barycenter(gram, reg, &weights(query, 0));
        }
    });
    return weights;
}

class Neighborhoods final : public backend::Neighborhoods {
public:
    explicit Neighborhoods(int threads) : threads_(threads) {}

    std::vector<Neighbor> find(const backend::NeighborTask& task) override {
        if (const std::optional<double> most_visits = tree_allowance(task, threads_)) {
            if (auto found = search_tree(task, *most_visits, threads_)) return std::move(*found);
        }
        return search_tiles(task, threads_);
    }

    Matrix<double> weigh(const backend::NeighborTask& task, std::span<const Neighbor> neighbors, double reg) override {
        return task.visit(
            [&](auto points, auto queries) { return barycenters(task, points, queries, neighbors, reg, threads_); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Neighborhoods> make_neighborhoods(int threads) {
    return std::make_unique<Neighborhoods>(threads);
}

}  // namespace lowdim::cpu
