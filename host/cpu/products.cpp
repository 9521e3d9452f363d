#include "backend/host_matrix.hpp"
#include "cpu/blocks.hpp"
#include "cpu/dense.hpp"
#include "cpu/groups.hpp"
#include "cpu/lapack.hpp"
#include "cpu/scaled_tiles.hpp"
#include "cpu/sums.hpp"

namespace lowdim::cpu {
namespace {

using backend::Rows;
using backend::ScaledRows;

/// The most terms that are summed in float32.
constexpr Index kLongestSum = 1024;

/// out += weightsᵀ · the scaled block, with a row of weights for each of its rows. Threads own columns, so they need no
/// sums of their own.
template <Real T, Real P>
void add_combinations(ScaledTiles<P>& tiles, MatrixView<const T> block, MatrixView<const P> weights,
                      MatrixView<double> out) {
    Matrix<P> partial(tiles.workers(), out.rows * std::min(tiles.kColumns, out.columns));
    tiles.share(block.columns, tiles.kColumns, [&](int worker, Index first_column, Index columns) {
        const MatrixView<P> sum{&partial(worker, 0), out.rows, columns};
        for_each_piece(0, block.rows, kLongestSum, [&](Index begin, Index terms) {
            for_each_piece(begin, begin + terms, tiles.kRows, [&](Index first, Index count) {
                blas::multiply<P>(weights.slice_rows(first, count), true,
                                  tiles.tile(worker, block.slice_rows(first, count), first_column, columns), false, sum,
                                  1, first > begin ? 1 : 0);
            });
            add_to<P>(out.slice_columns(first_column, columns), sum);
        });
    });
}

template <Real T, Real P>
void multiply_by_scatter(const Rows<T>& rows, const ScaledRows& z, const Matrix<P>& vectors, MatrixView<double> out,
                         int threads) {
    ScaledTiles<P> tiles(z.scaling, rows.view.rows, threads);
    Matrix<P> all_scores(std::min(rows.view.rows, kLongestSum * tiles.workers()), vectors.rows());
    for (Index i = 0; i < out.rows; ++i) std::ranges::fill(out.row(i), 0.0);
    for_each_block(rows, [&](MatrixView<const T> block, Index done) {
        for_each_piece(0, block.rows, all_scores.rows(), [&](Index first_row, Index length) {
            const MatrixView<const T> piece = block.slice_rows(first_row, length);
            const MatrixView<P> scores = all_scores.view().slice_rows(0, length);
            tiles.share(length, tiles.kRows, [&](int worker, Index first, Index count) {
                tiles.project(worker, piece.slice_rows(first, count), vectors, scores.slice_rows(first, count));
            });
            add_combinations<T, P>(tiles, piece, scores, out);
        });
        z.report(done + block.rows, rows.view.rows);
    });
}

template <Real T, Real P>
Matrix<double> gram_of(MatrixView<const T> rows, const ScaledRows& z, int threads) {
    const ScalingArrays scaling(z.scaling);
    const std::vector<double> no_shifts(rows.rows);
    Matrix<P> scratch(rows.rows, std::min(kLongestSum, rows.columns));
    Matrix<P> products(rows.rows, rows.rows);
    Matrix<double> gram = backend::zeros<double>(rows.rows, rows.rows);
    for_each_piece(0, rows.columns, kLongestSum, [&](Index first, Index count) {
        z.report(first, rows.columns);
        const MatrixView<P> panel{scratch.data(), rows.rows, count};
        scale_panel(scaling, rows, first, panel, threads);
        dense::row_products<P>(threads, panel, products);
        add_to_lower<P>(gram, products, 0, no_shifts.data(), threads);
    });
    return gram;
}

/// Scales the rows into the columns of `out`.
template <Real T>
void scale_transposed(ScaledTiles<double>& tiles, int worker, MatrixView<const T> rows, MatrixView<double> out) {
    constexpr Index kRows = 32;
    for_each_piece(0, rows.rows, kRows, [&](Index first_row, Index length) {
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
template <Real T>
Matrix<double> triangle_of(const Rows<T>& rows, const ScaledRows& z, int threads) {
    constexpr Index kStretch = 1024;
    const Index side = std::min(rows.view.rows, rows.view.columns);
    const Index length = std::max(rows.view.rows, rows.view.columns);
    // A triangle more repays its memory and its merging only if it stands for several times its side.
    ScaledTiles<double> tiles(z.scaling, rows.view.rows,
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
            scale_panel(tiles.scaling(), rows.view, first, stretch, 1);
        });
    } else {
        for_each_block(rows, [&](MatrixView<const T> block, Index done) {
            reduce(done, block.rows, [&](int worker, Index first, MatrixView<double> stretch) {
                scale_transposed(tiles, worker, block.slice_rows(first, stretch.columns), stretch);
            });
        });
    }
    for (int worker = 1; worker < tiles.workers(); ++worker)
        triangles.front().absorb(triangles[worker].lower(), threads);
    return std::move(triangles.front().lower());
}

class Products final : public backend::Products {
public:
    explicit Products(int threads) : threads_(threads) {}

    void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) override {
        backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            multiply_by_scatter(rows, z, backend::copy_as<P>(vectors), out, threads_);
        });
    }

    Matrix<double> gram(const ScaledRows& z) override {
        return backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            return gram_of<T, P>(rows.view, z, threads_);
        });
    }

    Matrix<double> combine(const ScaledRows& z, MatrixView<const double> weights) override {
        Matrix<double> result = backend::zeros<double>(weights.rows, z.samples.columns());
        backend::with_precision(z.samples, z.precision, [&]<Real T, Real P>(const Rows<T>& rows, P) {
            ScaledTiles<P> tiles(z.scaling, rows.view.rows, threads_);
            add_combinations<T, P>(tiles, rows.view, backend::copy_as<P>(backend::transpose(weights)), result);
        });
        return result;
    }

    Matrix<double> triangle(const ScaledRows& z) override {
        return z.samples.visit([&](const auto& rows) { return triangle_of(rows, z, threads_); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Products> make_products(int threads) { return std::make_unique<Products>(threads); }

}  // namespace lowdim::cpu
