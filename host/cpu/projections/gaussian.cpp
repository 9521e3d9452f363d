#include "backend/formulas/gaussian_entries.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/algebra/philox.hpp"
#include "cpu/cpu.hpp"
#include "cpu/maps/linear_map.hpp"

namespace lowdim::cpu {
namespace {

/// One row's entries from `first`, which is a multiple of 4. A lane works through one output of Philox.
template <Real T>
LOWDIM_VECTORIZED void draw_row(std::uint64_t seed, std::uint64_t stream, Index first, std::span<T> out) {
    constexpr Index kOutputs = 32;
    std::array<std::uint32_t, 4 * kOutputs> words;
    std::array<float, 4 * kOutputs> entries;
    for (Index done = 0; done < std::ssize(out); done += std::ssize(entries)) {
        const auto position = static_cast<std::uint32_t>((first + done) / 4);
        for (Index i = 0; i < kOutputs; ++i) {
            const auto [a, b, c, d] = philox_words(seed, stream, position + static_cast<std::uint32_t>(i));
            words[4 * i] = a;
            words[4 * i + 1] = b;
            words[4 * i + 2] = c;
            words[4 * i + 3] = d;
        }
        for (Index i = 0; i < 4 * kOutputs; i += 2) {
            const GaussianPair pair = gaussian_pair(words[i], words[i + 1]);
            entries[i] = pair.first;
            entries[i + 1] = pair.second;
        }
        std::copy_n(entries.begin(), std::min(std::ssize(entries), std::ssize(out) - done), &out[done]);
    }
}

/// The tile of the matrix that has its corner at this row and column.
template <Real T>
void draw(const RandomMatrix& matrix, Index row, Index column, MatrixView<T> tile, int threads) {
    share_out(tile.rows, workers_for(8 * tile.rows * tile.columns, threads), [&](int, Index begin, Index end) {
        for (Index i = begin; i < end; ++i) draw_row(matrix.seed, matrix.first_stream + row + i, column, tile.row(i));
    });
}

template <Real T>
Panels<T> draw_panels(const RandomMatrix& matrix, int threads) {
    Panels<T> panels(matrix.columns, matrix.rows);
    share_out(matrix.rows, workers_for(8 * matrix.rows * matrix.columns, threads), [&](int, Index begin, Index end) {
        std::vector<T> row(matrix.columns);
        for (Index i = begin; i < end; ++i) {
            draw_row<T>(matrix.seed, matrix.first_stream + i, 0, row);
            panels.template set_column<T>(i, row, matrix.factor);
        }
    });
    return panels;
}

/// A Gaussian matrix that is drawn anew for each task.
class GaussianMatrix final : public RowMap {
public:
    GaussianMatrix(const RandomMatrix& matrix, const Scaling& scaling) : matrix_(matrix), scaling_(scaling) {}

    bool apply(const MapTask& task) const override {
        return std::visit([&](auto out) { return project(task, out); }, task.out);
    }

private:
    /// Each tile is drawn once, and meets all the rows.
    template <Real T>
    bool project(const MapTask& task, MatrixView<T> scores) const {
        const bool in_place = scaling_.empty() && task.in.is<T>();
        const Index most_outputs = std::min(kLongSide, matrix_.rows);
        const Index most_columns = std::min(kLongSide / most_outputs * kDepth, matrix_.columns);

        Matrix<T> drawn(most_outputs, most_columns);
        Matrix<T> scaled(in_place ? 0 : std::min(kLongSide, scores.rows), kDepth);

        const auto panel_of = [&](const Samples& block, Index column, Index columns) -> MatrixView<const T> {
            if (in_place) return block.slice_columns(column, columns).view<T>();
            const MatrixView<T> panel{scaled.data(), block.rows(), columns};
            scale_panel(scaling_, block, column, panel, task.threads);
            return panel;
        };
        const auto add_product = [&](const Samples& block, MatrixView<const T> tile, Index column, MatrixView<T> out) {
            for_each_piece(0, tile.columns, kDepth, [&](Index first, Index count) {
                dense::multiply<T>(task.threads, panel_of(block, column + first, count), false,
                                   tile.slice_columns(first, count), true, out, static_cast<T>(matrix_.factor),
                                   column + first > 0 ? 1 : 0);
            });
        };

        const double all_terms = static_cast<double>(scores.rows) * static_cast<double>(matrix_.rows * matrix_.columns);
        double terms = 0;
        for_each_piece(0, matrix_.rows, most_outputs, [&](Index output, Index outputs) {
            for (Index column = 0; column < matrix_.columns; column += most_columns) {
                const MatrixView<T> tile{drawn.data(), outputs, std::min(most_columns, matrix_.columns - column)};
                draw(matrix_, output, column, tile, task.threads);
                for_each_piece(0, scores.rows, kLongSide, [&](Index row, Index rows) {
                    task.report(terms / all_terms);
                    add_product(task.in.slice_rows(row, rows), tile, column,
                                scores.slice_rows(row, rows).slice_columns(output, outputs));
                    terms += static_cast<double>(rows * outputs * tile.columns);
                });
            }
        });
        return all_finite<T>(scores, task.threads);  // every input reaches every result of its row
    }

    /// BLAS packs both sides of each product, which costs next to nothing once its result is this large.
    static constexpr Index kLongSide = 8192;

    /// The terms in one product. Longer sums are no faster, and round more.
    static constexpr Index kDepth = 256;

    RandomMatrix matrix_;
    ScalingArrays scaling_;
};

}  // namespace

std::unique_ptr<RowMap> Cpu::gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                      std::optional<Dtype> stored_as) {
    if (!stored_as) return std::make_unique<GaussianMatrix>(matrix, scaling);
    return with_dtype(*stored_as, [&]<Real T>(T) -> std::unique_ptr<RowMap> {
        return std::make_unique<LinearMap<T>>(Direction::forward, scaling, draw_panels<T>(matrix, threads_));
    });
}

Matrix<double> Cpu::gaussian_entries(const RandomMatrix& matrix) {
    Matrix<double> all(matrix.rows, matrix.columns);
    draw(matrix, 0, 0, all.view(), threads_);
    return all;
}

}  // namespace lowdim::cpu
