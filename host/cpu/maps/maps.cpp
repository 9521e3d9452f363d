#include "core/parallel.hpp"
#include "cpu/cpu.hpp"
#include "cpu/maps/linear_map.hpp"
#include "cpu/sparse/sweeps.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

template <Real T>
double squared_distance(const T* a, const T* b, Index count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index j = 0; j < count; ++j) sum += static_cast<double>(a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

template <Real T>
std::vector<double> row_errors(const Samples& samples, const ScalingArrays& scaling, const Panels<T>& encoder,
                               const Panels<T>& decoder, int threads) {
    constexpr Index kRows = 40 * kStripRows;
    constexpr Index kColumns = 256;
    std::vector<double> errors(samples.rows());
    for_each_slice(samples, [&](const Samples& block, Index done) {
        share_out(block.rows(), workers_for(block.rows() * block.columns(), threads), [&](int, Index begin, Index end) {
            const Index most_rows = std::min(kRows, end - begin);
            Matrix<T> scores(most_rows, encoder.columns());
            Matrix<T> scaled(most_rows, kColumns);
            Matrix<T> decoded(most_rows, kColumns);
            for_each_piece(begin, end, kRows, [&](Index first, Index count) {
                const Samples piece = block.slice_rows(first, count);
                multiply_scaled(scaling, piece, encoder, scores.view().slice_rows(0, count), 1);
                for (Index column = 0; column < piece.columns(); column += kColumns) {
                    const Index width = std::min(kColumns, piece.columns() - column);
                    scale_panel<T>(scaling, piece, column, {scaled.data(), count, width, kColumns}, 1);
                    ThinProduct<T>{scores.data(), scores.columns(), scores.columns(), decoder, 0, column}.into(
                        {decoded.data(), count, width, kColumns}, false);
                    for (Index i = 0; i < count; ++i)
                        errors[done + first + i] += squared_distance(&scaled(i, 0), &decoded(i, 0), width);
                }
            });
        });
    });
    return errors;
}

}  // namespace

std::unique_ptr<RowMap> Cpu::prepare(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights,
                                     Dtype dtype) {
    return with_dtype(dtype, [&]<Real T>(T) -> std::unique_ptr<RowMap> {
        return std::make_unique<LinearMap<T>>(
            direction, scaling, weights ? panels_of<T>(*weights, direction == Direction::forward) : Panels<T>());
    });
}

std::vector<double> Cpu::errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                const Weights& decoder) {
    return with_dtype(samples.dtype(), [&]<Real T>(T) {
        return row_errors(samples, ScalingArrays(scaling), panels_of<T>(encoder, true), panels_of<T>(decoder, false),
                          threads_);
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
