#include <atomic>

#include "cpu/cpu.hpp"
#include "cpu/maps/scaled_tiles.hpp"
#include "cpu/sparse/sweeps.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

template <Real T>
class LinearMap final : public RowMap {
public:
    LinearMap(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights)
        : direction_(direction), scaling_(scaling) {
        if constexpr (std::same_as<T, double>) {
            if (weights && weights->factors.empty()) weights_ = weights->matrix;
        }
        if (weights && weights_.rows == 0) weights_ = converted_ = weights->as<T>();
    }

    bool apply(const MapTask& task) const override {
        const auto out = std::get<MatrixView<T>>(task.out);
        ScaledTiles<T> tiles(scaling_, out.rows, task.threads);
        std::atomic<bool> finite = true;
        for_each_slice(task.in, [&](const Samples& block, Index done) {
            task.report(static_cast<double>(done) / static_cast<double>(out.rows));
            tiles.share(block.rows(), tiles.kRows, [&](int worker, Index first, Index count) {
                if (!map_rows(tiles, worker, block.slice_rows(first, count), out.slice_rows(done + first, count)))
                    finite = false;
            });
        });
        return finite;
    }

private:
    bool map_rows(ScaledTiles<T>& tiles, int worker, const Samples& from, MatrixView<T> to) const {
        if (weights_.rows == 0) return scale_tile(scaling_, direction_, from, to, 0);
        if (direction_ == Direction::forward) {
            tiles.project(worker, from, weights_, to);
            return all_finite<T>(to);
        }
        bool finite = true;
        for_each_block<T>(from, from.rows(), [&](MatrixView<const T> scores, Index) {
            tiles.for_each_panel([&](Index first, Index count) {
                const MatrixView<T> between = tiles.scratch(worker, scores.rows, count);
                blas::multiply<T>(scores, false, weights_.slice_columns(first, count), false, between);
                finite &= scale_tile(scaling_, direction_, between, to.slice_columns(first, count), first);
            });
        });
        return finite;
    }

    Direction direction_;
    ScalingArrays scaling_;
    Matrix<T> converted_;  ///< empty if the model's own weights serve
    MatrixView<const T> weights_;
};

template <Real T>
double sum_of_squares(std::span<T> values) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t j = 0; j < values.size(); ++j) sum += static_cast<double>(values[j]) * values[j];
    return sum;
}

template <Real T>
std::vector<double> row_errors(const Samples& samples, const ScalingArrays& scaling, const Matrix<T>& encoder,
                               const Matrix<T>& decoder, int threads) {
    ScaledTiles<T> tiles(scaling, samples.rows(), threads);
    Matrix<T> all_scores(tiles.workers() * tiles.kRows, encoder.rows());
    std::vector<double> errors(samples.rows());
    for_each_slice(samples, [&](const Samples& block, Index done) {
        tiles.share(block.rows(), tiles.kRows, [&](int worker, Index first_row, Index length) {
            const Samples piece = block.slice_rows(first_row, length);
            const MatrixView<T> scores = all_scores.view().slice_rows(worker * tiles.kRows, length);
            tiles.project(worker, piece, encoder, scores);
            tiles.for_each_panel([&](Index first, Index count) {
                const MatrixView<T> left = tiles.tile(worker, piece, first, count);
                blas::multiply<T>(scores, false, decoder.view().slice_columns(first, count), false, left, -1, 1);
                for (Index i = 0; i < length; ++i) errors[done + first_row + i] += sum_of_squares(left.row(i));
            });
        });
    });
    return errors;
}

}  // namespace

std::unique_ptr<RowMap> Cpu::prepare(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights,
                                     Dtype dtype) {
    if (dtype == Dtype::f32) return std::make_unique<LinearMap<float>>(direction, scaling, weights);
    return std::make_unique<LinearMap<double>>(direction, scaling, weights);
}

std::vector<double> Cpu::errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                const Weights& decoder) {
    return with_dtype(samples.dtype(), [&]<Real T>(T) {
        return row_errors(samples, ScalingArrays(scaling), encoder.as<T>(), decoder.as<T>(), threads_);
    });
}

Matrix<double> Cpu::gather(const ScaledPart& part) {
    const ScalingArrays scaling(part.scaling);
    if (part.samples.is_sparse()) {
        Matrix<double> rows = sparse::gather(part, threads_);
        scale_tile<double>(scaling, Direction::forward, rows, rows, 0);
        return rows;
    }
    Matrix<double> result(part.rows(), part.samples.columns());
    Index done = 0;
    for_each_slice(part.samples, [&](const Samples& block, Index first) {
        const std::vector<Index> picked = rows_in(part, first, block.rows());
        scale_rows(scaling, block, picked, result.view().slice_rows(done, std::ssize(picked)));
        done += std::ssize(picked);
    });
    return result;
}

}  // namespace lowdim::cpu
