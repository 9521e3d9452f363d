#include "core/host_matrix.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/cpu.hpp"
#include "cpu/maps/scaled_tiles.hpp"
#include "cpu/moments/sums.hpp"
#include "cpu/sparse/sweeps.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

/// The most terms that are summed in float32.
constexpr Index kLongestSum = 1024;

/// out += weightsᵀ · the scaled block, with a row of weights for each of its rows. Threads own columns, so they need no
/// sums of their own.
template <Real P>
void add_combinations(ScaledTiles<P>& tiles, const Samples& block, MatrixView<const P> weights,
                      MatrixView<double> out) {
    Matrix<P> partial(tiles.workers(), out.rows * std::min(tiles.kColumns, out.columns));
    tiles.share(block.columns(), tiles.kColumns, [&](int worker, Index first_column, Index columns) {
        const MatrixView<P> sum{&partial(worker, 0), out.rows, columns};
        for_each_piece(0, block.rows(), kLongestSum, [&](Index begin, Index terms) {
            for_each_piece(begin, begin + terms, tiles.kRows, [&](Index first, Index count) {
                blas::multiply<P>(weights.slice_rows(first, count), true,
                                  tiles.tile(worker, block.slice_rows(first, count), first_column, columns), false, sum,
                                  1, first > begin ? 1 : 0);
            });
            add_to<P>(out.slice_columns(first_column, columns), sum);
        });
    });
}

template <Real P>
void multiply_by_scatter(const ScaledRows& z, const Matrix<P>& vectors, MatrixView<double> out, int threads) {
    const ScalingArrays scaling(z.scaling);
    ScaledTiles<P> tiles(scaling, z.samples.rows(), threads);
    Matrix<P> all_scores(std::min(z.samples.rows(), kLongestSum * tiles.workers()), vectors.rows());
    set_to_zero(out);
    for_each_slice(z.samples, [&](const Samples& block, Index done) {
        for_each_piece(0, block.rows(), all_scores.rows(), [&](Index first_row, Index length) {
            const Samples piece = block.slice_rows(first_row, length);
            const MatrixView<P> scores = all_scores.view().slice_rows(0, length);
            tiles.share(length, tiles.kRows, [&](int worker, Index first, Index count) {
                tiles.project(worker, piece.slice_rows(first, count), vectors, scores.slice_rows(first, count));
            });
            add_combinations<P>(tiles, piece, scores, out);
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
void scale_transposed(ScaledTiles<double>& tiles, int worker, const Samples& rows, MatrixView<double> out) {
    constexpr Index kRows = 32;
    for_each_piece(0, rows.rows(), kRows, [&](Index first_row, Index length) {
        tiles.for_each_panel([&](Index first, Index count) {
            const MatrixView<double> tile = tiles.tile(worker, rows.slice_rows(first_row, length), first, count);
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
    ScaledTiles<double> tiles(scaling, z.samples.rows(),
                              static_cast<int>(std::clamp<Index>(length / side / 4, 1, threads)));
    std::vector<lapack::Triangle> triangles;
    for (int worker = 0; worker < tiles.workers(); ++worker) triangles.emplace_back(side);
    // Padded, so that its rows lie in different cache sets.
    Matrix<double> stretches(tiles.workers() * side, std::min(kStretch, length) + 8);

    // `fill(worker, first, stretch)` gives the part of the long side that starts at `first`.
    const auto reduce = [&](Index done, Index count, const auto& fill) {
        for_each_piece(0, count, 8 * kStretch * tiles.workers(), [&](Index begin, Index round) {
            z.report(done + begin, length);
            tiles.share(round, kStretch, [&](int worker, Index first, Index size) {
                const MatrixView<double> stretch =
                    stretches.view().slice_rows(worker * side, side).slice_columns(0, size);
                fill(worker, begin + first, stretch);
                triangles[worker].absorb(stretch, tiles.workers() > 1 ? 1 : threads);
            });
        });
    };
    if (z.is_wide()) {
        reduce(0, length, [&](int, Index first, MatrixView<double> stretch) {
            scale_panel(scaling, z.samples, first, stretch, 1);
        });
    } else {
        for_each_slice(z.samples, [&](const Samples& block, Index done) {
            reduce(done, block.rows(), [&](int worker, Index first, MatrixView<double> stretch) {
                scale_transposed(tiles, worker, block.slice_rows(first, stretch.columns), stretch);
            });
        });
    }
    for (int worker = 1; worker < tiles.workers(); ++worker)
        triangles.front().absorb(triangles[worker].lower(), threads);
    return std::move(triangles.front().lower());
}

}  // namespace

void Cpu::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    if (z.samples.is_sparse()) return sparse::times_scatter(z, vectors, out, threads_);
    with_dtype(z.dtype(), [&]<Real P>(P) { multiply_by_scatter(z, copy_as<P>(vectors), out, threads_); });
}

void Cpu::gram(const ScaledRows& z, MatrixView<double> out) {
    with_dtype(z.dtype(), [&]<Real P>(P) { gram_of<P>(z, out, threads_); });
}

void Cpu::combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    if (z.samples.is_sparse()) return sparse::combine(z, weights, out, threads_);
    const ScalingArrays scaling(z.scaling);
    set_to_zero(out);
    with_dtype(z.dtype(), [&]<Real P>(P) {
        ScaledTiles<P> tiles(scaling, z.samples.rows(), threads_);
        add_combinations<P>(tiles, z.samples, copy_as<P>(transpose(weights)), out);
    });
}

void Cpu::triangle(const ScaledRows& z, MatrixView<double> out) { copy(triangle_of(z, threads_), out); }

}  // namespace lowdim::cpu
