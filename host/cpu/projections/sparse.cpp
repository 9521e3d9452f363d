#include <numeric>

#include "core/parallel.hpp"
#include "cpu/algebra/philox.hpp"
#include "cpu/cpu.hpp"
#include "cpu/projections/sparse_product.hpp"

namespace lowdim::cpu {
namespace {

/// Calls `visit(entry)` for the non-zeros of each row i, where `visit` is `visitor_for(i)`.
template <class VisitorFor>
void decode_rows(const RandomMatrix& matrix, int threads, const VisitorFor& visitor_for) {
    const SparseDecoder decoder(matrix.density.value_or(1));
    const int workers = matrix.rows_holding(1 << 12) < matrix.rows ? threads : 1;
    share_out(matrix.rows, workers, [&](int, Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            std::uint64_t position = 0;
            const auto next_words = [&] { return philox_words(matrix.seed, matrix.first_stream + row, position++); };
            decoder.decode(matrix.columns, next_words, visitor_for(row));
        }
    });
}

std::vector<Index> find_starts(const RandomMatrix& matrix, int threads) {
    std::vector<Index> starts(matrix.rows + 1);
    decode_rows(matrix, threads, [&](Index row) { return [count = &starts[row + 1]](SparseEntry) { ++*count; }; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

Signs draw(const RandomMatrix& matrix, int threads) {
    Signs rows{find_starts(matrix, threads)};
    rows.columns.resize(rows.row_starts.back());
    decode_rows(matrix, threads, [&](Index row) {
        return [next = rows.columns.data() + rows.row_starts[row]](SparseEntry entry) mutable { *next++ = entry; };
    });
    return rows;
}

/// A sparse matrix of signs, drawn a band of rows at a time, which bounds the memory whatever the shape and the
/// density.
class SignMatrix final : public RowMap {
public:
    SignMatrix(const RandomMatrix& matrix, const Scaling& scaling, bool stored, int threads)
        : matrix_(matrix), scaling_(scaling) {
        if (stored) for_each_band([&](Index, const RandomMatrix& band) { stored_.push_back(draw(band, threads)); });
    }

    bool apply(const MapTask& task) const override {
        return std::visit([&](auto out) { return project(task, out); }, task.out);
    }

private:
    template <Real T>
    bool project(const MapTask& task, MatrixView<T> scores) const {
        bool finite = true;
        std::size_t index = 0;
        for_each_band([&](Index first, const RandomMatrix& band) {
            const Signs drawn = stored_.empty() ? draw(band, task.threads) : Signs();
            SparseProduct<T> product(band, stored_.empty() ? drawn : stored_[index++], scaling_, scores.rows,
                                     task.threads);
            for_each_piece(0, scores.rows, product.block_rows(), [&](Index row, Index rows) {
                const double share_of_band = static_cast<double>(row) / static_cast<double>(scores.rows);
                task.report((static_cast<double>(first) + share_of_band * static_cast<double>(band.rows)) /
                            static_cast<double>(matrix_.rows));
                finite &= product.apply(task.in.slice_rows(row, rows),
                                        scores.slice_rows(row, rows).slice_columns(first, band.rows));
            });
        });
        return finite;
    }

    void for_each_band(const auto& visit) const {
        constexpr Index kMostEntries = 1 << 23;
        constexpr Index kMostRows = 1 << 14;
        for_each_piece(0, matrix_.rows, std::min(matrix_.rows_holding(kMostEntries), kMostRows),
                       [&](Index first, Index count) { visit(first, matrix_.slice_rows(first, count)); });
    }

    RandomMatrix matrix_;
    ScalingArrays scaling_;
    std::vector<Signs> stored_;
};

}  // namespace

std::unique_ptr<RowMap> Cpu::sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) {
    return std::make_unique<SignMatrix>(matrix, scaling, stored, threads_);
}

Signs Cpu::signs(const RandomMatrix& matrix) { return draw(matrix, threads_); }

std::vector<Index> Cpu::sign_starts(const RandomMatrix& matrix) { return find_starts(matrix, threads_); }

}  // namespace lowdim::cpu
