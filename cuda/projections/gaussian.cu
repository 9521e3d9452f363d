#include <curand_kernel.h>

#include <variant>

#include "backend/formulas/gaussian_entries.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/few_rows.hpp"
#include "cuda/projections/project.hpp"
#include "cuda/tiling.cuh"

namespace lowdim::cuda {
namespace {

/// A thread owns four neighbouring entries of a row: one output of Philox. Rows are padded to whole fours.
template <Real T>
__global__ void __launch_bounds__(kItemThreads)
    draw_entries(std::uint64_t seed, std::uint64_t first_stream, Index first_column, MatrixView<Pack<T, 4>> tile) {
    const Index row = thread_index() / tile.columns;
    const Index four = thread_index() % tile.columns;
    if (row >= tile.rows) return;

    curandStatePhilox4_32_10_t state;
    curand_init(seed, first_stream + row, (first_column / 4 + four) * 4, &state);
    const uint4 words = curand4(&state);
    const GaussianPair low = gaussian_pair(words.x, words.y);
    const GaussianPair high = gaussian_pair(words.z, words.w);
    tile(row, four) = {{low.first, low.second, high.first, high.second}};
}

/// Draws a tile of the matrix into `memory`. Its first column is a multiple of 4, and so is its stride.
template <Real T>
MatrixView<const T> draw(Context& context, const RandomMatrix& band, Index column, Index columns, T* memory) {
    const MatrixView<Pack<T, 4>> tile{reinterpret_cast<Pack<T, 4>*>(memory), band.rows, divide_up(columns, 4)};
    launch(context, "draw_entries", draw_entries<T>, tile.rows * tile.columns, band.seed, band.first_stream, column,
           tile);
    return {memory, band.rows, columns, 4 * tile.columns, Memory::device};
}

/// Calls `visit(tile, row, column)` on every tile, drawing each unless the matrix is `stored`. Tiles are about
/// square, so that their products fill the GPU.
template <Real T, class Visit>
void for_each_tile(Context& context, const RandomMatrix& matrix, const Matrix<T>* stored, const Visit& visit) {
    const Index elements = context.block_bytes() / Index{sizeof(T)};
    const Index width = round_up(std::clamp<Index>(std::llround(std::sqrt(elements)), 1, matrix.columns), 4);
    const Index height = std::clamp<Index>(elements / width, 1, matrix.rows);
    const Buffer<T> drawn(context, stored ? 0 : height * width);
    for (Index row = 0; row < matrix.rows; row += height) {
        const RandomMatrix band = matrix.slice_rows(row, std::min(height, matrix.rows - row));
        for (Index column = 0; column < matrix.columns; column += width) {
            const Index columns = std::min(width, matrix.columns - column);
            visit(stored ? stored->view().slice_rows(row, band.rows).slice_columns(column, columns)
                         : draw(context, band, column, columns, drawn.data()),
                  row, column);
        }
    }
}

class GaussianMatrix final : public DeviceMap {
public:
    GaussianMatrix(SharedContext shared, const RandomMatrix& matrix, const Scaling& scaling,
                   std::optional<Dtype> stored_as)
        : DeviceMap(std::move(shared)), matrix_(matrix), scaling_(context(), scaling) {
        if (stored_as == Dtype::f32) stored_ = draw_all<float>();
        if (stored_as == Dtype::f64) stored_ = draw_all<double>();
    }

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        with_dtype(samples_in(task.out).dtype(), [&]<Real T>(T) { project<T>(task, not_finite); });
    }

    template <Real T>
    void project(const MapTask& task, Flag* not_finite) const {
        const Matrix<T>* stored = std::get_if<Matrix<T>>(&stored_);
        if (stored != nullptr) {
            const FusedMap<T> fused{Direction::forward, scaling_.data(),
                                    stored->view().slice_columns(0, matrix_.columns), static_cast<T>(matrix_.factor)};
            if (fused.run(context(), task, not_finite)) return;
        }
        Matrix<T> for_this_call;
        project_blocks<T>(context(), task, scaling_, task.in.rows(), [&](MatrixView<const T> z, MatrixView<T> out) {
            if (stored == nullptr && repays_storing<T>(z.rows, task.in.rows()))
                stored = &(for_this_call = draw_all<T>());
            const auto add_tile = [&](MatrixView<const T> tile, Index row, Index column) {
                blas::multiply<T>(context(), z.slice_columns(column, tile.columns), false, tile, true,
                                  out.slice_columns(row, tile.rows), static_cast<T>(matrix_.factor),
                                  column > 0 ? 1 : 0);
            };
            for_each_tile(context(), matrix_, stored, add_tile);
            flag_non_finite<T>(context(), out, not_finite);  // every input reaches every result of its row
        });
    }

    /// Very wide rows come in blocks so short that drawing the matrix for each would take longer than their products.
    template <Real T>
    bool repays_storing(Index block_rows, Index all_rows) const {
        constexpr Index kShortBlock = 256;
        return block_rows < std::min(kShortBlock, all_rows / 2) &&
               context().could_hold(2 * matrix_.rows * round_up(matrix_.columns, 4) * sizeof(T));
    }

    template <Real T>
    Matrix<T> draw_all() const {
        Matrix<T> all = context().matrix<T>(matrix_.rows, round_up(matrix_.columns, 4));
        draw(context(), matrix_, 0, matrix_.columns, all.data());
        return all;
    }

    RandomMatrix matrix_;
    Buffer<ColumnScale> scaling_;
    std::variant<std::monostate, Matrix<float>, Matrix<double>> stored_;
};

}  // namespace

std::unique_ptr<RowMap> Gpu::gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                      std::optional<Dtype> stored_as) {
    const Call call(*context_);
    return std::make_unique<GaussianMatrix>(context_, matrix, scaling, stored_as);
}

Matrix<double> Gpu::gaussian_entries(const RandomMatrix& matrix) {
    const Call call(*context_);
    Matrix<double> all(matrix.rows, matrix.columns);
    for_each_tile<double>(*context_, matrix, nullptr, [&](MatrixView<const double> tile, Index row, Index column) {
        context_->copy(tile, all.view().slice_rows(row, tile.rows).slice_columns(column, tile.columns));
    });
    return all;
}

}  // namespace lowdim::cuda
