#include <numeric>

#include "cpu/groups.hpp"
#include "cpu/philox.hpp"
#include "cpu/scaled_tiles.hpp"
#include "cpu/sparse_product.hpp"

namespace lowdim::cpu {
namespace {

using backend::RandomMatrix;
using backend::SparseEntry;
using backend::SparseRows;

/// Calls `visit(entry)` for the non-zeros of each row i, where `visit` is `visitor_for(i)`.
template <class VisitorFor>
void decode_rows(const RandomMatrix& matrix, int threads, const VisitorFor& visitor_for) {
    const backend::SparseDecoder decoder(matrix.density.value_or(1));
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

SparseRows draw(const RandomMatrix& matrix, int threads) {
    SparseRows rows{find_starts(matrix, threads)};
    rows.entries.resize(rows.starts.back());
    decode_rows(matrix, threads, [&](Index row) {
        return [next = rows.entries.data() + rows.starts[row]](SparseEntry entry) mutable { *next++ = entry; };
    });
    return rows;
}

/// It goes a band of rows at a time, which bounds the memory whatever the shape and the density.
class SparseMatrix {
public:
    SparseMatrix(const RandomMatrix& matrix, bool stored, int threads) : matrix_(matrix), threads_(threads) {
        if (stored) for_each_band([&](Index, const RandomMatrix& band) { stored_.push_back(draw(band, threads)); });
    }

    template <Real T>
    bool project(const backend::ProjectionTask<T>& task) const {
        const ScalingArrays scaling(task.scaling);
        bool finite = true;
        std::size_t index = 0;
        for_each_band([&](Index first, const RandomMatrix& band) {
            const SparseRows drawn = stored_.empty() ? draw(band, threads_) : SparseRows();
            SparseProduct<T> product(band, stored_.empty() ? drawn : stored_[index++], scaling, task.in.rows, threads_);
            for_each_piece(0, task.in.rows, product.block_rows(), [&](Index row, Index rows) {
                const double share_of_band = static_cast<double>(row) / static_cast<double>(task.in.rows);
                task.report((static_cast<double>(first) + share_of_band * static_cast<double>(band.rows)) /
                            static_cast<double>(matrix_.rows));
                finite &= product.apply(task.in.slice_rows(row, rows),
                                        task.out.slice_rows(row, rows).slice_columns(first, band.rows));
            });
        });
        return finite;
    }

private:
    void for_each_band(const auto& visit) const {
        constexpr Index kMostEntries = 1 << 23;
        constexpr Index kMostRows = 1 << 14;
        for_each_piece(0, matrix_.rows, std::min(matrix_.rows_holding(kMostEntries), kMostRows),
                       [&](Index first, Index count) { visit(first, matrix_.slice_rows(first, count)); });
    }

    RandomMatrix matrix_;
    int threads_;
    std::vector<SparseRows> stored_;
};

class SparseProjections final : public backend::SparseProjections {
public:
    explicit SparseProjections(int threads) : threads_(threads) {}

    std::unique_ptr<backend::Projector> open(const RandomMatrix& matrix, bool stored) override {
        return std::make_unique<backend::ProjectorOf<SparseMatrix>>(matrix, stored, threads_);
    }

    SparseRows entries(const RandomMatrix& matrix) override { return draw(matrix, threads_); }
    std::vector<Index> starts(const RandomMatrix& matrix) override { return find_starts(matrix, threads_); }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::SparseProjections> make_sparse(int threads) {
    return std::make_unique<SparseProjections>(threads);
}

}  // namespace lowdim::cpu
