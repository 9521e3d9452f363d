#include <numeric>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/algebra/symmetric_eigen.hpp"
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

/// `factor_small`, by LAPACK.
bool factor_large(MatrixView<double> a, double least) {
    bool is_definite = lapack::cholesky_in_place(a);
    for (Index i = 0; i < a.rows && is_definite; ++i) {
        is_definite = a(i, i) * a(i, i) > least;
        a(i, i) = 1 / a(i, i);
    }
    return is_definite;
}

/// `solve_local`, through LAPACK where that is faster.
void solve_one(const LocalProblem& problem, MatrixView<double> gram, MatrixView<double> out) {
    constexpr Index kWorthLapack = 32;
    if (problem.kind == LocalProblem::weights && gram.rows > kWorthLapack)
        return solve_barycenter<factor_large>(gram, problem.reg, out.data);
    if (out.rows <= kWorthLapack) return solve_local(problem, gram, out);

    local::complete(gram, problem.kind == LocalProblem::centred_axes);
    SymmetricEigen eigen(gram, {}, 1);
    const Matrix<double> vectors = eigen.vectors(out.rows);
    set_to_zero(out);
    for (Index i = 0; i < out.rows && eigen.values()[i] > local::kLeastEigenvalue; ++i)
        add_multiple(out.row(i), std::sqrt(eigen.values()[i]), vectors.row(i));
}

template <Real T>
void solve_for_queries(const LocalTask& local, MatrixView<const T> points, double gain) {
    const NeighborTask& task = local.search;
    const MatrixView<const T> queries = task.queries.view<T>();
    const Index count = task.count;
    const Index columns = points.columns;
    const Index per_task = 1 + (Index{1} << 18) / (count * count * (columns + count));
    Matrix<double> scratch(task.threads, count * (columns + count) + 16);  // padded, so that no two share a cache line
    deal_out(divide_up(queries.rows, per_task), task.threads, 32, task.report, [&](int worker, Index piece) {
        const MatrixView<double> steps{&scratch(worker, 0), count, columns};
        const MatrixView<double> gram{&scratch(worker, count * columns), count, count};
        for (Index query = piece * per_task; query < std::min((piece + 1) * per_task, queries.rows); ++query) {
            for (Index i = 0; i < count; ++i)
                step_between(&queries(query, 0), &points(local.neighbors[query * count + i].row, 0), gain,
                             steps.row(i));
            products_of(steps, gram);
            solve_one(local.problem, gram, {&local.out(query, 0), local.out.columns / count, count});
        }
    });
}

}  // namespace

void solve_neighborhoods(const LocalTask& task, const Samples& points, double gain) {
    with_dtype(points.dtype(), [&]<Real T>(T) { solve_for_queries(task, points.view<T>(), gain); });
}

void Cpu::solve_grams(const LocalProblem& problem, MatrixView<double> grams, MatrixView<double> out) {
    const Index count = grams.columns;
    deal_out(out.rows, threads_, [&](int, Index query) {
        solve_one(problem, grams.slice_rows(query * count, count), {&out(query, 0), out.columns / count, count});
    });
}

}  // namespace lowdim::cpu
