#include "cpu/algebra/symmetric_eigen.hpp"

#include <lapacke.h>

#include <algorithm>
#include <array>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/lapack.hpp"

namespace lowdim::cpu {
namespace {

using blas::extent;
using lapack::kTransposed;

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

SymmetricEigen::SymmetricEigen(MatrixView<const double> symmetric, const backend::Wanted& wanted, int threads)
    : threads_(threads),
      reflectors_(copy_as<double>(symmetric)),
      reflector_factors_(symmetric.rows),
      diagonal_(symmetric.rows),
      off_diagonal_(symmetric.rows) {
    tridiagonalize(reflectors_, diagonal_.data(), off_diagonal_.data(), reflector_factors_.data(), threads);
    const Index count = wanted.no_others ? wanted.at_once : symmetric.rows;
    values_ = is_top(wanted.at_once) ? Tridiagonal(diagonal_, off_diagonal_).values(count, threads)
                                     : solve_whole(wanted.vectors);
}

/// Whether so many vectors cost less one by one than with all the others.
bool SymmetricEigen::is_top(Index count) const { return reflectors_.rows() >= 128 && 2 * count <= reflectors_.rows(); }

std::vector<double> SymmetricEigen::solve_whole(bool with_vectors) {
    const int size = extent(reflectors_.rows());
    std::vector rising = diagonal_;
    std::vector scratch = off_diagonal_;
    Matrix<double> found(with_vectors ? size : 1, size);
    const blas::Serial serial;
    lapack::succeed("dstedc", LAPACKE_dstedc(kTransposed, with_vectors ? 'I' : 'N', size, rising.data(), scratch.data(),
                                             found.data(), size));
    if (with_vectors) all_vectors_ = std::move(found);
    return {rising.rbegin(), rising.rend()};
}

Matrix<double> SymmetricEigen::vectors(Index count) {
    if (count == 0) return {0, reflectors_.rows()};
    std::optional<Matrix<double>> found;
    if (all_vectors_.rows() == 0 && is_top(count))
        found = Tridiagonal(diagonal_, off_diagonal_).vectors(std::span(values_).first(count), threads_);
    if (!found && all_vectors_.rows() == 0) solve_whole(true);
    if (!found) found = last_rows_reversed(all_vectors_, count);
    reflect_back(*found);
    return *std::move(found);
}

// This is `dormtr`, whose threads here share the panels' triangular factors, and then the vectors.
void SymmetricEigen::reflect_back(MatrixView<double> vectors) const {
    constexpr Index kWide = 2 * kPanel;
    const Index size = reflectors_.rows();
    const Index count = vectors.rows;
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
                                extent(kWide), &vectors(begin, 0), extent(size), work.data(), own);
        }
    });
}

}  // namespace lowdim::cpu
