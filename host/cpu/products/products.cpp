#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/cpu.hpp"
#include "cpu/maps/scaled_products.hpp"
#include "cpu/moments/sums.hpp"
#include "cpu/sparse/sweeps.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

template <Real P>
void multiply_by_scatter(const ScaledRows& z, const Panels<P>& vectors, MatrixView<double> out, int threads) {
    const ScalingArrays scaling(z.scaling);
    Matrix<P> all_scores(std::min(z.samples.rows(), kLongestSum * threads), out.rows);
    Panels<P> weights(all_scores.rows(), out.rows);
    set_to_zero(out);
    for_each_slice(z.samples, [&](const Samples& block, Index done) {
        for_each_piece(0, block.rows(), all_scores.rows(), [&](Index first, Index count) {
            const MatrixView<P> scores = all_scores.view().slice_rows(0, count);
            multiply_scaled(scaling, block.slice_rows(first, count), vectors, scores, threads);
            weights.set_rows(0, scores);
            add_combinations(scaling, block.slice_rows(first, count), weights, out, threads);
        });
        z.report(done + block.rows(), z.samples.rows());
    });
}

template <Real P>
void gram_of(const ScaledRows& z, MatrixView<double> gram, int threads) {
    const Samples& rows = z.samples;
    const ScalingArrays scaling(z.scaling);
    const std::vector<double> no_shifts(rows.rows());
    Matrix<P> scratch(rows.rows(), std::min(kLongestSum, rows.columns()));
    Matrix<P> products(rows.rows(), rows.rows());
    set_to_zero(gram);
    for_each_piece(0, rows.columns(), kLongestSum, [&](Index first, Index count) {
        z.report(first, rows.columns());
        const MatrixView<P> panel{scratch.data(), rows.rows(), count};
        scale_panel(scaling, rows, first, panel, threads);
        dense::row_products<P>(threads, panel, products);
        add_to_lower<P>(gram, products, 0, no_shifts.data(), threads);
    });
}

/// Scales the rows into the columns of `out`.
void scale_transposed(const ScalingArrays& scaling, const Samples& rows, MatrixView<double> out) {
    Matrix<double> scratch(32, 640);
    for_each_piece(0, rows.rows(), scratch.rows(), [&](Index first_row, Index length) {
        for_each_piece(0, rows.columns(), scratch.columns(), [&](Index first, Index count) {
            const MatrixView<double> tile{scratch.data(), length, count};
            scale_panel(scaling, rows.slice_rows(first_row, length), first, tile, 1);
            for (Index j = 0; j < count; ++j) {
                for (Index i = 0; i < length; ++i) out(first + j, first_row + i) = tile(i, j);
            }
        });
    });
}

/// Each worker reduces its share of the long side to a triangle of its own, a stretch at a time.
/// The first then absorbs the others.
Matrix<double> triangle_of(const ScaledRows& z, int threads) {
    constexpr Index kStretch = 1024;
    const Index side = std::min(z.samples.rows(), z.samples.columns());
    const Index length = std::max(z.samples.rows(), z.samples.columns());
    const ScalingArrays scaling(z.scaling);
    // A triangle more repays its memory and its merging only if it stands for several times its side.
    const int workers = workers_for(side * length, static_cast<int>(std::clamp<Index>(length / side / 4, 1, threads)));
    std::vector<lapack::Triangle> triangles;
    for (int worker = 0; worker < workers; ++worker) triangles.emplace_back(side);
    // Padded, so that its rows lie in different cache sets.
    Matrix<double> stretches(workers * side, std::min(kStretch, length) + 8);

    // `fill(first, stretch)` gives the part of the long side that starts at `first`.
    const auto reduce = [&](Index done, Index count, const auto& fill) {
        for_each_piece(0, count, 8 * kStretch * workers, [&](Index begin, Index round) {
            z.report(done + begin, length);
            share_out(round, workers, [&](int worker, Index own_begin, Index own_end) {
                for_each_piece(own_begin, own_end, kStretch, [&](Index first, Index size) {
                    const MatrixView<double> stretch =
                        stretches.view().slice_rows(worker * side, side).slice_columns(0, size);
                    fill(begin + first, stretch);
                    triangles[worker].absorb(stretch, workers > 1 ? 1 : threads);
                });
            });
        });
    };
    if (z.is_wide()) {
        reduce(0, length,
               [&](Index first, MatrixView<double> stretch) { scale_panel(scaling, z.samples, first, stretch, 1); });
    } else {
        for_each_slice(z.samples, [&](const Samples& block, Index done) {
            reduce(done, block.rows(), [&](Index first, MatrixView<double> stretch) {
                scale_transposed(scaling, block.slice_rows(first, stretch.columns), stretch);
            });
        });
    }
    for (int worker = 1; worker < workers; ++worker) triangles.front().absorb(triangles[worker].lower(), threads);
    return std::move(triangles.front().lower());
}

}  // namespace

void Cpu::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    if (z.samples.is_sparse()) return sparse::times_scatter(z, vectors, out, threads_);
    with_dtype(z.dtype(), [&]<Real P>(P) { multiply_by_scatter(z, panels_of<P>({vectors}, true), out, threads_); });
}

void Cpu::gram(const ScaledRows& z, MatrixView<double> out) {
    with_dtype(z.dtype(), [&]<Real P>(P) { gram_of<P>(z, out, threads_); });
}

void Cpu::combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    if (z.samples.is_sparse()) return sparse::combine(z, weights, out, threads_);
    const ScalingArrays scaling(z.scaling);
    set_to_zero(out);
    with_dtype(z.dtype(),
               [&]<Real P>(P) { add_combinations(scaling, z.samples, panels_of<P>({weights}, true), out, threads_); });
}

void Cpu::triangle(const ScaledRows& z, MatrixView<double> out) { copy(triangle_of(z, threads_), out); }

}  // namespace lowdim::cpu
