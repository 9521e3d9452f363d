#include <atomic>

#include "cpu/blocks.hpp"
#include "cpu/groups.hpp"
#include "cpu/scaled_tiles.hpp"

namespace lowdim::cpu {
namespace {

using backend::Direction;

template <Real T>
bool apply_map(const backend::RowMap& map, MatrixView<const T> in, MatrixView<T> out, int threads) {
    ScaledTiles<T> tiles(map.scaling, in.rows, threads);
    const Matrix<T> weights = map.weights ? map.weights->as<T>() : Matrix<T>();

    const auto map_rows = [&](int worker, MatrixView<const T> from, MatrixView<T> to) {
        if (!map.weights) return scale_tile(tiles.scaling(), map.direction, from, to, 0);
        if (map.direction == Direction::forward) {
            tiles.project(worker, from, weights, to);
            return all_finite<T>(to);
        }
        bool finite = true;
        tiles.for_each_panel([&](Index first, Index count) {
            const MatrixView<T> between = tiles.scratch(worker, from.rows, count);
            blas::multiply<T>(from, false, weights.view().slice_columns(first, count), false, between);
            finite &= scale_tile<T>(tiles.scaling(), map.direction, between, to.slice_columns(first, count), first);
        });
        return finite;
    };

    std::atomic<bool> finite = true;
    for_each_block<T>({in}, [&](MatrixView<const T> block, Index done) {
        map.report(done);
        tiles.share(block.rows, tiles.kRows, [&](int worker, Index first, Index count) {
            if (!map_rows(worker, block.slice_rows(first, count), out.slice_rows(done + first, count))) finite = false;
        });
    });
    return finite;
}

template <Real T>
double sum_of_squares(std::span<T> values) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t j = 0; j < values.size(); ++j) sum += static_cast<double>(values[j]) * values[j];
    return sum;
}

template <Real T>
std::vector<double> row_errors(const backend::Rows<T>& rows, const backend::Scaling& scaling, const Matrix<T>& encoder,
                               const Matrix<T>& decoder, int threads) {
    ScaledTiles<T> tiles(scaling, rows.view.rows, threads);
    Matrix<T> all_scores(tiles.workers() * tiles.kRows, encoder.rows());
    std::vector<double> errors(rows.view.rows);
    for_each_block(rows, [&](MatrixView<const T> block, Index done) {
        tiles.share(block.rows, tiles.kRows, [&](int worker, Index first_row, Index length) {
            const MatrixView<const T> piece = block.slice_rows(first_row, length);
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

template <Real T>
Matrix<double> gather_part(const backend::Rows<T>& rows, const backend::ScaledPart& part) {
    const ScalingArrays scaling(part.scaling);
    Matrix<double> result(part.rows(), rows.view.columns);
    Index done = 0;
    for_each_block(rows, part.partition, part.part, [&](std::span<const T* const> picked) {
        scale_rows(scaling, picked, result.view().slice_rows(done, std::ssize(picked)));
        done += std::ssize(picked);
    });
    return result;
}

class Maps final : public backend::Maps {
public:
    explicit Maps(int threads) : threads_(threads) {}

    bool apply(const backend::RowMap& map, MatrixView<const float> in, MatrixView<float> out) override {
        return apply_map(map, in, out, threads_);
    }
    bool apply(const backend::RowMap& map, MatrixView<const double> in, MatrixView<double> out) override {
        return apply_map(map, in, out, threads_);
    }

    std::vector<double> errors(const Samples& samples, const backend::Scaling& scaling, const backend::Weights& encoder,
                               const backend::Weights& decoder) override {
        return samples.visit([&]<Real T>(const backend::Rows<T>& rows) {
            return row_errors(rows, scaling, encoder.as<T>(), decoder.as<T>(), threads_);
        });
    }

    Matrix<double> gather(const backend::ScaledPart& part) override {
        return part.samples.visit([&](const auto& rows) { return gather_part(rows, part); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Maps> make_maps(int threads) { return std::make_unique<Maps>(threads); }

}  // namespace lowdim::cpu
