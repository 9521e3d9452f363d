#include <curand_kernel.h>

#include <numeric>

#include "cuda/groups.hpp"
#include "cuda/project.hpp"
#include "cuda/sparse_product.hpp"

namespace lowdim::cuda {
namespace {

using backend::RandomMatrix;
using backend::SparseEntry;

constexpr int kThreads = 64;

/// A thread owns a row. With no `entries` it only counts its non-zeros, into the start of the next row.
__global__ void __launch_bounds__(kThreads)
    decode_rows(const __grid_constant__ backend::SparseDecoder decoder, std::uint64_t seed, std::uint64_t first_stream,
                Index rows, Index columns, Index* starts, SparseEntry* entries) {
    const Index row = Index{blockIdx.x} * kThreads + threadIdx.x;
    if (row >= rows) return;
    curandStatePhilox4_32_10_t state;
    curand_init(seed, first_stream + row, 0, &state);
    const auto next_words = [&] {
        const uint4 words = curand4(&state);
        return std::array{words.x, words.y, words.z, words.w};
    };
    Index next = entries != nullptr ? starts[row] : 0;
    decoder.decode(columns, next_words, [&](SparseEntry entry) {
        if (entries != nullptr) entries[next] = entry;
        ++next;
    });
    if (entries == nullptr) starts[row + 1] = next;
}

void decode(Context& context, const RandomMatrix& matrix, Index* starts, SparseEntry* entries) {
    decode_rows<<<backend::divide_up(matrix.rows, kThreads), kThreads, 0, context.stream()>>>(
        backend::SparseDecoder(matrix.density.value_or(1)), matrix.seed, matrix.first_stream, matrix.rows,
        matrix.columns, starts, entries);
    check_launch("decode_rows");
}

/// The host must learn the total to allocate the entries, so it adds up the counts too.
std::vector<Index> find_starts(Context& context, const RandomMatrix& matrix) {
    const Buffer<Index> counts(context, matrix.rows + 1);
    decode(context, matrix, counts.data(), nullptr);
    std::vector<Index> starts(matrix.rows + 1);
    counts.download(std::span(starts).subspan(1), 1);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

SparseRowsOnDevice draw(Context& context, const RandomMatrix& matrix, const std::vector<Index>& starts) {
    SparseRowsOnDevice rows{{context, starts}, {context, starts.back()}};
    if (starts.back() > 0) decode(context, matrix, rows.starts.data(), rows.entries.data());
    return rows;
}

/// It goes a band of rows at a time, which bounds the memory whatever the shape and the density.
class SparseMatrix {
public:
    SparseMatrix(SharedContext context, const RandomMatrix& matrix, bool stored)
        : context_(std::move(context)),
          matrix_(matrix),
          band_rows_(
              std::min(matrix.rows_holding(context_->block_bytes() / Index{sizeof(SparseEntry)}), kMostOutputs)) {
        if (!stored && band_rows_ < matrix.rows) return;  // a single band is drawn once for all the blocks of a task
        const Call call(*context_);
        for (Index first = 0; first < matrix.rows; first += band_rows_) stored_.push_back(draw_band(first));
        context_->wait();
    }

    template <Real T>
    bool project(const backend::ProjectionTask<T>& task) const {
        const Call call(*context_);
        return project_blocks(*context_, task, [&](MatrixView<const T> z, MatrixView<T> out, int* not_finite) {
            for (Index first = 0; first < matrix_.rows; first += band_rows_) {
                const SparseRowsOnDevice band = stored_.empty() ? draw_band(first) : stored_[first / band_rows_];
                multiply_by_signs(*context_, z, band, matrix_.factor, out.slice_columns(first, band.starts.size() - 1),
                                  not_finite);
            }
        });
    }

private:
    SparseRowsOnDevice draw_band(Index first) const {
        const RandomMatrix band = matrix_.slice_rows(first, std::min(band_rows_, matrix_.rows - first));
        return draw(*context_, band, find_starts(*context_, band));
    }

    SharedContext context_;
    RandomMatrix matrix_;
    Index band_rows_;
    std::vector<SparseRowsOnDevice> stored_;
};

class SparseProjections final : public backend::SparseProjections {
public:
    explicit SparseProjections(SharedContext context) : context_(std::move(context)) {}

    std::unique_ptr<backend::Projector> open(const RandomMatrix& matrix, bool stored) override {
        return std::make_unique<backend::ProjectorOf<SparseMatrix>>(context_, matrix, stored);
    }

    backend::SparseRows entries(const RandomMatrix& matrix) override {
        const Call call(*context_);
        backend::SparseRows rows{find_starts(*context_, matrix)};
        rows.entries.resize(rows.starts.back());
        draw(*context_, matrix, rows.starts).entries.download(rows.entries);
        return rows;
    }

    std::vector<Index> starts(const RandomMatrix& matrix) override {
        const Call call(*context_);
        return find_starts(*context_, matrix);
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::SparseProjections> make_sparse(const SharedContext& context) {
    return std::make_unique<SparseProjections>(context);
}

}  // namespace lowdim::cuda
