#include "cpu/algebra/lapack.hpp"

#include <lapacke.h>

#include <algorithm>
#include <array>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/dense.hpp"

namespace lowdim::cpu::lapack {
namespace {

using blas::extent;

/// LAPACKE would copy a row-major matrix. As column-major it sees each view transposed.
constexpr int kTransposed = LAPACK_COL_MAJOR;

void succeed(const char* routine, int info) {
    if (info == LAPACK_WORK_MEMORY_ERROR) fail<OutOfMemory>("out of host memory for the workspace of {}", routine);
    if (info != 0) fail<NumericalError>("a factorisation failed: {} returned {}", routine, info);
}

/// The reflectors that are applied at once.
constexpr Index kPanel = 32;

/// Reduces a's lower triangle to a tridiagonal matrix by Householder's reflections, from the last row up, in panels
/// (Dongarra, Sorensen and Hammarling, 1989). This is `dsytrd`, with its products on lowdim's threads. Row i is left
/// holding the reflector for the rows above it, whose factor is `factors[i - 1]`.
void tridiagonalize(MatrixView<double> a, double* diagonal, double* off_diagonal, double* factors, int threads) {
    // A reflector v takes v wᵀ + w vᵀ from a. So far, a panel owes pendingᵀ · swapped, with rows v, w and w, v in turn.
    Matrix<double> pending(kPanel, a.rows);
    Matrix<double> swapped(kPanel, a.rows);
    std::array<double, kPanel> weights{};
    dense::SymmetricProduct product(threads, a.rows);
    Index owed = 0;
    const auto subtract_pending = [&](double* from, Index size) {
        if (owed == 0) return;
        blas::multiply<double>({weights.data(), 1, owed}, false,
                               pending.view().slice_rows(0, owed).slice_columns(0, size), false, {from, 1, size}, -1,
                               1);
    };
    for (Index i = a.rows - 1;; --i) {
        for (Index k = 0; k < owed; ++k) weights[k] = swapped(k, i);
        subtract_pending(&a(i, 0), i + 1);
        diagonal[i] = a(i, i);
        if (i == 0) return;

        const std::span v = a.row(i).first(i);
        const std::span w = pending.row(owed + 1).first(i);
        const MatrixView<double> rest = a.slice_rows(0, i).slice_columns(0, i);
        LAPACKE_dlarfg_work(extent(i), &v.back(), v.data(), 1, &factors[i - 1]);
        off_diagonal[i - 1] = std::exchange(v.back(), 1);
        product(rest, v.data(), w.data());
        if (owed > 0) {
            blas::multiply<double>(as_row(v), false, swapped.view().slice_rows(0, owed).slice_columns(0, i), true,
                                   {weights.data(), 1, owed});
        }
        subtract_pending(w.data(), i);
        for (double& entry : w) entry *= factors[i - 1];
        add_multiple(w, -factors[i - 1] / 2 * dot(w, v), v);

        std::ranges::copy(v, &pending(owed, 0));
        std::ranges::copy(w, &swapped(owed, 0));
        std::ranges::copy(v, &swapped(owed + 1, 0));
        owed = (owed + 2) % kPanel;
        if (owed == 0) dense::subtract_from_lower(threads, pending, swapped, rest);
    }
}

}  // namespace

SymmetricEigen::SymmetricEigen(MatrixView<const double> symmetric, bool with_vectors, int threads)
    : threads_(threads),
      reflectors_(copy_as<double>(symmetric)),
      reflector_factors_(symmetric.rows),
      values_(symmetric.rows),
      tridiagonal_vectors_(with_vectors ? symmetric.rows : 1, symmetric.rows) {
    const int size = extent(symmetric.rows);
    std::vector<double> off_diagonal(size);
    tridiagonalize(reflectors_, values_.data(), off_diagonal.data(), reflector_factors_.data(), threads);

    const blas::Serial serial;
    succeed("dstedc", LAPACKE_dstedc(kTransposed, with_vectors ? 'I' : 'N', size, values_.data(), off_diagonal.data(),
                                     tridiagonal_vectors_.data(), size));
}

// This is `dormtr`, whose threads here share the panels' triangular factors, and then the vectors.
Matrix<double> SymmetricEigen::vectors(Index count) const {
    constexpr Index kWide = 2 * kPanel;
    const Index size = reflectors_.rows();
    Matrix<double> wanted = last_rows_reversed(tridiagonal_vectors_, count);
    if (count == 0) return wanted;
    Matrix<double> triangles(size, kWide);
    const Index panels = divide_up(size - 1, kWide);
    const auto width_at = [&](Index first) { return std::min(kWide, size - 1 - first); };
    deal_out(
        panels, workers_for(size * size, threads_), panels, [](double) {},
        [&](int, Index panel) {
            const blas::Serial serial;
            const Index first = panel * kWide;
            LAPACKE_dlarft_work(kTransposed, 'B', 'C', extent(first + width_at(first)), extent(width_at(first)),
                                &reflectors_(first + 1, 0), extent(size), &reflector_factors_[first],
                                &triangles(first, 0), kWide);
        });
    const int workers = workers_for(size * size * count / 16, static_cast<int>(std::min<Index>(threads_, count)));
    share_out(count, workers, [&](int, Index begin, Index end) {
        const blas::Serial serial;
        const int own = extent(end - begin);
        Matrix<double> work(kWide, end - begin);
        for (Index first = 0; first < size - 1; first += kWide) {
            LAPACKE_dlarfb_work(kTransposed, 'L', 'N', 'B', 'C', extent(first + width_at(first)), own,
                                extent(width_at(first)), &reflectors_(first + 1, 0), extent(size), &triangles(first, 0),
                                extent(kWide), &wanted(begin, 0), extent(size), work.data(), own);
        }
    });
    return wanted;
}

std::optional<Matrix<double>> cholesky(MatrixView<const double> symmetric) {
    const blas::Serial serial;
    Matrix<double> a = copy_as<double>(symmetric);
    const int info = LAPACKE_dpotrf_work(kTransposed, 'U', extent(a.rows()), a.data(), extent(a.rows()));
    return info == 0 ? std::optional(std::move(a)) : std::nullopt;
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
