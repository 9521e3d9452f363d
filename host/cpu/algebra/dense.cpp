#include "cpu/algebra/dense.hpp"

#include <cmath>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/blas.hpp"

namespace lowdim::cpu::dense {
namespace {

/// Parts start at multiples of this, so that BLAS's kernels meet a ragged edge only once.
constexpr Index kAlignment = 16;

/// A matrix product takes about as long over so many terms as a plain loop takes over one element.
constexpr Index kTermsPerElement = 16;

/// Calls `work(worker, begin, end)` on bands of rows that have equal parts of a lower triangle.
void share_triangle(Index size, int workers, const auto& work) {
    const auto edge = [&](int worker) {
        const double share = std::sqrt(static_cast<double>(worker) / workers);
        return worker == workers ? size : static_cast<Index>(share * static_cast<double>(size)) / 4 * 4;
    };
    run_shares(workers, [&](int worker) { work(worker, edge(worker), edge(worker + 1)); });
}

/// Adds what rows `begin` to `end` of a's lower triangle, and their mirror image, give to y = a x. Each entry is loaded
/// once for both, and four rows go together so that x and y are loaded once for the four.
LOWDIM_VECTORIZED void add_band(MatrixView<const double> a, Index begin, Index end, const double* x, double* y) {
    const auto add_rest = [&](Index i, Index from) {
        for (Index j = from; j < i; ++j) {
            y[i] += a(i, j) * x[j];
            y[j] += a(i, j) * x[i];
        }
        y[i] += a(i, i) * x[i];
    };
    Index i = begin;
    for (; i + 4 <= end; i += 4) {
        const double* p = &a(i, 0);
        const double* q = p + a.stride;
        const double* r = q + a.stride;
        const double* s = r + a.stride;
        const double xp = x[i];
        const double xq = x[i + 1];
        const double xr = x[i + 2];
        const double xs = x[i + 3];
        double yp = 0;
        double yq = 0;
        double yr = 0;
        double ys = 0;
#pragma omp simd reduction(+ : yp, yq, yr, ys)
        for (Index j = 0; j < i; ++j) {
            yp += p[j] * x[j];
            yq += q[j] * x[j];
            yr += r[j] * x[j];
            ys += s[j] * x[j];
            y[j] += p[j] * xp + q[j] * xq + r[j] * xr + s[j] * xs;
        }
        y[i] += yp;
        y[i + 1] += yq;
        y[i + 2] += yr;
        y[i + 3] += ys;
        for (Index k = i; k < i + 4; ++k) add_rest(k, i);
    }
    for (; i < end; ++i) add_rest(i, 0);
}

}  // namespace

template <Real T>
void multiply(int threads, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T alpha, T beta) {
    const bool by_rows = out.rows >= out.columns;
    const Index length = by_rows ? out.rows : out.columns;
    const Index pieces = divide_up(length, kAlignment);
    const Index terms = out.rows * out.columns * (transpose_left ? left.rows : left.columns);
    const int workers = workers_for(terms / kTermsPerElement, static_cast<int>(std::min<Index>(threads, pieces)));
    share_out(pieces, workers, [&](int, Index begin, Index end) {
        const Index first = begin * kAlignment;
        const Index count = std::min(end * kAlignment, length) - first;
        const auto part = [&](auto view, bool of_rows) {
            return of_rows ? view.slice_rows(first, count) : view.slice_columns(first, count);
        };
        blas::multiply<T>(by_rows ? part(left, !transpose_left) : left, transpose_left,
                          by_rows ? right : part(right, transpose_right), transpose_right, part(out, by_rows), alpha,
                          beta);
    });
}

template <Real T>
void row_products(int threads, MatrixView<const T> x, MatrixView<T> out) {
    const int workers = workers_for(x.rows * x.rows * x.columns / 2 / kTermsPerElement, threads);
    share_triangle(x.rows, workers, [&](int, Index begin, Index end) {
        if (begin == end) return;
        const MatrixView<const T> band = x.slice_rows(begin, end - begin);
        const MatrixView<T> to = out.slice_rows(begin, band.rows);
        if (begin > 0) blas::multiply<T>(band, false, x.slice_rows(0, begin), true, to.slice_columns(0, begin));
        blas::row_products<T>(band, to.slice_columns(begin, band.rows));
    });
}

template void multiply(int, MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float,
                       float);
template void multiply(int, MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>, double,
                       double);
template void row_products(int, MatrixView<const float>, MatrixView<float>);
template void row_products(int, MatrixView<const double>, MatrixView<double>);

void subtract_from_lower(int threads, MatrixView<const double> left, MatrixView<const double> right,
                         MatrixView<double> a) {
    constexpr Index kRows = 96;
    const int workers = workers_for(a.rows * a.rows * left.rows / 2 / kTermsPerElement, threads);
    share_triangle(a.rows, workers, [&](int, Index begin, Index end) {
        for (Index first = begin; first < end; first += kRows) {
            const Index last = std::min(first + kRows, end);
            blas::multiply<double>(left.slice_columns(first, last - first), true, right.slice_columns(0, last), false,
                                   a.slice_rows(first, last - first).slice_columns(0, last), -1, 1);
        }
    });
}

// The padding keeps two threads' sums out of one cache line.
SymmetricProduct::SymmetricProduct(int threads, Index largest_size)
    : partial_(threads, round_up(largest_size, kAlignment) + kAlignment) {}

void SymmetricProduct::operator()(MatrixView<const double> a, const double* x, double* y) {
    const int workers = workers_for(a.rows * a.rows, static_cast<int>(partial_.rows()));
    share_triangle(a.rows, workers, [&](int worker, Index begin, Index end) {
        double* sums = worker == 0 ? y : &partial_(worker, 0);
        std::fill_n(sums, a.rows, 0.0);
        add_band(a, begin, end, x, sums);
    });
    const auto size = static_cast<std::size_t>(a.rows);
    for (int worker = 1; worker < workers; ++worker) add_multiple({y, size}, 1, {&partial_(worker, 0), size});
}

}  // namespace lowdim::cpu::dense
