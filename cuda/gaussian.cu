#include <curand_kernel.h>

#include <variant>

#include "backend/gaussian_entries.hpp"
#include "cuda/blas.hpp"
#include "cuda/elementwise.hpp"
#include "cuda/groups.hpp"
#include "cuda/project.hpp"

namespace lowdim::cuda {
namespace {

using backend::RandomMatrix;

constexpr int kThreads = 256;

template <Real T>
struct alignas(16) Four {
    T values[4];
};

/// A thread owns four neighbouring entries of a row: one output of Philox. Rows are padded to whole fours.
template <Real T>
__global__ void __launch_bounds__(kThreads)
    draw_entries(std::uint64_t seed, std::uint64_t first_stream, Index first_column, MatrixView<Four<T>> tile) {
    const Index thread = Index{blockIdx.x} * kThreads + threadIdx.x;
    const Index row = thread / tile.columns;
    const Index four = thread - row * tile.columns;
    if (row >= tile.rows) return;

    curandStatePhilox4_32_10_t state;
    curand_init(seed, first_stream + row, (first_column / 4 + four) * 4, &state);
    const uint4 words = curand4(&state);
    const backend::GaussianPair low = backend::gaussian_pair(words.x, words.y);
    const backend::GaussianPair high = backend::gaussian_pair(words.z, words.w);
    tile(row, four) = {{low.first, low.second, high.first, high.second}};
}

/// Draws a tile of the matrix into `memory`. Its first column is a multiple of 4, and so is its stride.
template <Real T>
MatrixView<const T> draw(Context& context, const RandomMatrix& band, Index column, Index columns, T* memory) {
    const MatrixView<Four<T>> tile{reinterpret_cast<Four<T>*>(memory), band.rows, backend::divide_up(columns, 4)};
    const Index blocks = backend::divide_up(tile.rows * tile.columns, kThreads);
    draw_entries<<<blocks, kThreads, 0, context.stream()>>>(band.seed, band.first_stream, column, tile);
    check_launch("draw_entries");
    return {memory, band.rows, columns, 4 * tile.columns, Memory::device};
}

struct TileShape {
    Index rows;
    Index columns;
};

/// About square, so that a tile's product fills the GPU.
template <Real T>
TileShape tile_shape(const Context& context, const RandomMatrix& matrix) {
    const Index elements = context.block_bytes() / Index{sizeof(T)};
    const Index columns = backend::round_up(std::clamp<Index>(std::llround(std::sqrt(elements)), 1, matrix.columns), 4);
    return {std::clamp<Index>(elements / columns, 1, matrix.rows), columns};
}

/// Calls `visit(tile, row, column)` on every tile, drawing each unless the matrix is `stored`.
template <Real T, class Visit>
void for_each_tile(Context& context, const RandomMatrix& matrix, const Matrix<T>* stored, const Visit& visit) {
    const TileShape most = tile_shape<T>(context, matrix);
    const Buffer<T> drawn(context, stored ? 0 : most.rows * most.columns);
    for (Index row = 0; row < matrix.rows; row += most.rows) {
        const RandomMatrix band = matrix.slice_rows(row, std::min(most.rows, matrix.rows - row));
        for (Index column = 0; column < matrix.columns; column += most.columns) {
            const Index columns = std::min(most.columns, matrix.columns - column);
            visit(stored ? stored->view().slice_rows(row, band.rows).slice_columns(column, columns)
                         : draw(context, band, column, columns, drawn.data()),
                  row, column);
        }
    }
}

class GaussianMatrix {
public:
    GaussianMatrix(SharedContext context, const RandomMatrix& matrix, std::optional<Dtype> stored_as)
        : context_(std::move(context)), matrix_(matrix) {
        if (stored_as == Dtype::f32) store<float>();
        if (stored_as == Dtype::f64) store<double>();
    }

    template <Real T>
    bool project(const backend::ProjectionTask<T>& task) const {
        Context& context = *context_;
        const Call call(context);
        const Matrix<T>* stored = std::get_if<Matrix<T>>(&stored_);
        Matrix<T> for_this_call;
        return project_blocks(context, task, [&](MatrixView<const T> z, MatrixView<T> out, int* not_finite) {
            if (stored == nullptr && repays_storing<T>(z.rows, task.in.rows)) stored = &(for_this_call = draw_all<T>());
            const auto add_tile = [&](MatrixView<const T> tile, Index row, Index column) {
                blas::multiply<T>(context, z.slice_columns(column, tile.columns), false, tile, true,
                                  out.slice_columns(row, tile.rows), static_cast<T>(matrix_.factor),
                                  column > 0 ? 1 : 0);
            };
            for_each_tile(context, matrix_, stored, add_tile);
            flag_non_finite<T>(context, out, not_finite);  // every input reaches every result of its row
        });
    }

private:
    /// Very wide rows come in blocks so short that drawing the matrix for each would take longer than their products.
    template <Real T>
    bool repays_storing(Index block_rows, Index all_rows) const {
        constexpr Index kShortBlock = 256;
        return block_rows < std::min(kShortBlock, all_rows / 2) &&
               context_->has_room_for(matrix_.rows * backend::round_up(matrix_.columns, 4) * sizeof(T));
    }

    template <Real T>
    Matrix<T> draw_all() const {
        Matrix<T> all = context_->matrix<T>(matrix_.rows, backend::round_up(matrix_.columns, 4));
        draw(*context_, matrix_, 0, matrix_.columns, all.data());
        return all;
    }

    template <Real T>
    void store() {
        const Call call(*context_);
        stored_ = draw_all<T>();
        context_->wait();
    }

    SharedContext context_;
    RandomMatrix matrix_;
    std::variant<std::monostate, Matrix<float>, Matrix<double>> stored_;
};

class GaussianProjections final : public backend::GaussianProjections {
public:
    explicit GaussianProjections(SharedContext context) : context_(std::move(context)) {}

    std::unique_ptr<backend::Projector> open(const RandomMatrix& matrix, std::optional<Dtype> stored_as) override {
        return std::make_unique<backend::ProjectorOf<GaussianMatrix>>(context_, matrix, stored_as);
    }

    Matrix<double> entries(const RandomMatrix& matrix) override {
        const Call call(*context_);
        Matrix<double> all(matrix.rows, matrix.columns);
        for_each_tile<double>(*context_, matrix, nullptr, [&](MatrixView<const double> tile, Index row, Index column) {
            context_->copy(tile, all.view().slice_rows(row, tile.rows).slice_columns(column, tile.columns));
        });
        return all;
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::GaussianProjections> make_gaussian(const SharedContext& context) {
    return std::make_unique<GaussianProjections>(context);
}

}  // namespace lowdim::cuda
