#include "cpu/algebra/lapack.hpp"

#include <lapacke.h>

#include <algorithm>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/dense.hpp"

namespace lowdim::cpu::lapack {

using blas::extent;

static_assert(kTransposed == LAPACK_COL_MAJOR);

void succeed(const char* routine, int info) {
    if (info == LAPACK_WORK_MEMORY_ERROR) fail<OutOfMemory>("out of host memory for the workspace of {}", routine);
    if (info != 0) fail<NumericalError>("a factorisation failed: {} returned {}", routine, info);
}

bool cholesky_in_place(MatrixView<double> a) {
    const blas::Serial serial;
    return LAPACKE_dpotrf_work(kTransposed, 'U', extent(a.rows), a.data, extent(a.stride)) == 0;
}

std::optional<Matrix<double>> cholesky(MatrixView<const double> symmetric) {
    Matrix<double> a = copy_as<double>(symmetric);
    return cholesky_in_place(a) ? std::optional(std::move(a)) : std::nullopt;
}

bool cholesky_qr(MatrixView<double> rows, MatrixView<double> gram, int threads) {
    dense::row_products<double>(threads, rows, gram);
    for (Index i = 0; i < gram.rows; ++i) {
        for (Index j = 0; j < i; ++j) gram(j, i) = gram(i, j);
    }
    const std::optional<Matrix<double>> lower = cholesky(gram);
    if (!lower) return false;
    const int workers = workers_for(rows.rows * rows.rows * rows.columns / 32, threads);
    share_out(rows.columns, workers,
              [&](int, Index begin, Index end) { blas::solve_lower(*lower, rows.slice_columns(begin, end - begin)); });
    return true;
}

std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) {
    std::optional<Matrix<double>> factor = cholesky(symmetric);
    if (!factor) return std::nullopt;
    Matrix<double>& a = *factor;
    const blas::Serial serial;
    succeed("dpotri", LAPACKE_dpotri_work(kTransposed, 'U', extent(a.rows()), a.data(), extent(a.rows())));
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index j = 0; j < i; ++j) a(j, i) = a(i, j);
    }
    return factor;
}

Triangle::Triangle(Index side) : lower_(zeros<double>(side, side)) {}

// One thread factors a panel of rows, and all apply it to the rows below.
void Triangle::absorb(MatrixView<double> columns, int threads) {
    constexpr Index kPanel = 32;
    const Index side = lower_.rows();
    const int length = extent(columns.columns);
    const int stride = extent(columns.stride);
    Matrix<double> factor(kPanel, kPanel);
    Matrix<double> work(side, kPanel);
    const blas::Serial serial;
    for (Index first = 0; first < side; first += kPanel) {
        const Index below = std::min(first + kPanel, side);
        const int panel = extent(below - first);
        succeed("dtpqrt", LAPACKE_dtpqrt_work(kTransposed, length, panel, 0, panel, &lower_(first, first), extent(side),
                                              &columns(first, 0), stride, factor.data(), panel, work.data()));
        share_out(side - below, workers_for((side - below) * columns.columns, threads),
                  [&](int, Index begin, Index end) {
                      if (begin == end) return;
                      const blas::Serial also_serial;
                      succeed("dtpmqrt", LAPACKE_dtpmqrt_work(kTransposed, 'L', 'T', length, extent(end - begin), panel,
                                                              0, panel, &columns(first, 0), stride, factor.data(),
                                                              panel, &lower_(below + begin, first), extent(side),
                                                              &columns(below + begin, 0), stride, &work(begin, 0)));
                  });
    }
}

}  // namespace lowdim::cpu::lapack
