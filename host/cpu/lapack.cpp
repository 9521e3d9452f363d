#include "cpu/lapack.hpp"

#include <algorithm>
#include <array>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/dense.hpp"
#include "cpu/fortran.hpp"
#include "cpu/parallel.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dlarfg_(const int*, double*, double*, const int*, double*);
void dstedc_(const char*, const int*, double*, double*, double*, const int*, double*, const int*, int*, const int*,
             int*, std::size_t);
void dlarft_(const char*, const char*, const int*, const int*, const double*, const int*, const double*, double*,
             const int*, std::size_t, std::size_t);
void dlarfb_(const char*, const char*, const char*, const char*, const int*, const int*, const int*, const double*,
             const int*, const double*, const int*, double*, const int*, double*, const int*, std::size_t, std::size_t,
             std::size_t, std::size_t);
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
void dpotri_(const char*, const int*, double*, const int*, int*, std::size_t);
void dtpqrt_(const int*, const int*, const int*, const int*, double*, const int*, double*, const int*, double*,
             const int*, double*, int*);
void dtpmqrt_(const char*, const char*, const int*, const int*, const int*, const int*, const int*, const double*,
              const int*, const double*, const int*, double*, const int*, double*, const int*, double*, int*,
              std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace lowdim::cpu::lapack {
namespace {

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
        dlarfg_(Extent(i), &v.back(), v.data(), Extent(1), &factors[i - 1]);
        off_diagonal[i - 1] = std::exchange(v.back(), 1);
        product(rest, v.data(), w.data());
        if (owed > 0) {
            blas::multiply<double>(backend::as_row(v), false, swapped.view().slice_rows(0, owed).slice_columns(0, i),
                                   true, {weights.data(), 1, owed});
        }
        subtract_pending(w.data(), i);
        for (double& entry : w) entry *= factors[i - 1];
        backend::add_multiple(w, -factors[i - 1] / 2 * backend::dot(w, v), v);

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
      reflectors_(backend::copy_as<double>(symmetric)),
      reflector_factors_(symmetric.rows),
      values_(symmetric.rows),
      tridiagonal_vectors_(with_vectors ? symmetric.rows : 1, symmetric.rows) {
    const Index size = symmetric.rows;
    const Index work_size = (with_vectors ? size * size : 0) + 4 * size + 1;
    const Extent checked_work_size(work_size);
    Matrix<double> work(1, work_size);
    std::vector<int> integers(5 * size + 3);
    std::vector<double> off_diagonal(size);
    tridiagonalize(reflectors_, values_.data(), off_diagonal.data(), reflector_factors_.data(), threads);

    const blas::Serial serial;
    int info = 0;
    dstedc_(with_vectors ? "I" : "N", Extent(size), values_.data(), off_diagonal.data(), tridiagonal_vectors_.data(),
            Extent(size), work.data(), checked_work_size, integers.data(), Extent(std::ssize(integers)), &info, 1);
    if (info != 0) throw NumericalError(fmt::format("the eigensolver failed: dstedc returned {}", info));
}

// This is `dormtr`, whose threads here share the panels' triangular factors, and then the vectors.
Matrix<double> SymmetricEigen::vectors(Index count) const {
    constexpr Index kWide = 2 * kPanel;
    const Index size = reflectors_.rows();
    Matrix<double> wanted = backend::last_rows_reversed(tridiagonal_vectors_, count);
    if (count == 0) return wanted;
    Matrix<double> triangles(size, kWide);
    const Index panels = backend::divide_up(size - 1, kWide);
    const auto width_at = [&](Index first) { return std::min(kWide, size - 1 - first); };
    deal_out(
        panels, workers_for(size * size, threads_), panels, [](double) {},
        [&](int, Index panel) {
            const blas::Serial serial;
            const Index first = panel * kWide;
            dlarft_("B", "C", Extent(first + width_at(first)), Extent(width_at(first)), &reflectors_(first + 1, 0),
                    Extent(size), &reflector_factors_[first], &triangles(first, 0), Extent(kWide), 1, 1);
        });
    const int workers = workers_for(size * size * count / 16, static_cast<int>(std::min<Index>(threads_, count)));
    share_out(count, workers, [&](int, Index begin, Index end) {
        const blas::Serial serial;
        const Extent own(end - begin);
        Matrix<double> work(kWide, end - begin);
        for (Index first = 0; first < size - 1; first += kWide) {
            dlarfb_("L", "N", "B", "C", Extent(first + width_at(first)), own, Extent(width_at(first)),
                    &reflectors_(first + 1, 0), Extent(size), &triangles(first, 0), Extent(kWide), &wanted(begin, 0),
                    Extent(size), work.data(), own, 1, 1, 1, 1);
        }
    });
    return wanted;
}

std::optional<Matrix<double>> cholesky(MatrixView<const double> symmetric) {
    const blas::Serial serial;
    Matrix<double> a = backend::copy_as<double>(symmetric);
    int info = 0;
    dpotrf_("U", Extent(a.rows()), a.data(), Extent(a.rows()), &info, 1);
    return info == 0 ? std::optional(std::move(a)) : std::nullopt;
}

std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) {
    std::optional<Matrix<double>> factor = cholesky(symmetric);
    if (!factor) return std::nullopt;
    Matrix<double>& a = *factor;
    const blas::Serial serial;
    int info = 0;
    dpotri_("U", Extent(a.rows()), a.data(), Extent(a.rows()), &info, 1);
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index j = 0; j < i; ++j) a(j, i) = a(i, j);
    }
    return factor;
}

Triangle::Triangle(Index side) : lower_(backend::zeros<double>(side, side)) {}

// One thread factors a panel of rows, and all apply it to the rows below.
void Triangle::absorb(MatrixView<double> columns, int threads) {
    const Index side = lower_.rows();
    const Extent length(columns.columns);
    const Extent stride(columns.stride);
    const Extent none(0);
    Matrix<double> factor(kPanel, kPanel);
    Matrix<double> work(side, kPanel);
    const blas::Serial serial;
    for (Index first = 0; first < side; first += kPanel) {
        const Index below = std::min(first + kPanel, side);
        const Extent panel(below - first);
        int info = 0;
        dtpqrt_(length, panel, none, panel, &lower_(first, first), Extent(side), &columns(first, 0), stride,
                factor.data(), panel, work.data(), &info);
        share_out(side - below, workers_for((side - below) * columns.columns, threads),
                  [&](int, Index begin, Index end) {
                      if (begin == end) return;
                      const blas::Serial also_serial;
                      int own_info = 0;
                      dtpmqrt_("L", "T", length, Extent(end - begin), panel, none, panel, &columns(first, 0), stride,
                               factor.data(), panel, &lower_(below + begin, first), Extent(side),
                               &columns(below + begin, 0), stride, &work(begin, 0), &own_info, 1, 1);
                  });
    }
}

}  // namespace lowdim::cpu::lapack
