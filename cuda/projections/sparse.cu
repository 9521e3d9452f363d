#include <curand_kernel.h>

#include <numeric>

#include "cuda/gpu.hpp"
#include "cuda/projections/project.hpp"
#include "cuda/projections/sparse_product.cuh"

namespace lowdim::cuda {
namespace {

constexpr int kThreads = 64;

/// A thread owns a row. With no `entries` it only counts its non-zeros, into the start of the next row.
__global__ void __launch_bounds__(kThreads)
    decode_rows(const __grid_constant__ SparseDecoder decoder, std::uint64_t seed, std::uint64_t first_stream,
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
    launch(context, "decode_rows", decode_rows, Shape(divide_up(matrix.rows, kThreads), kThreads),
           SparseDecoder(matrix.density.value_or(1)), matrix.seed, matrix.first_stream, matrix.rows, matrix.columns,
           starts, entries);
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

DeviceSigns draw(Context& context, const RandomMatrix& matrix, const std::vector<Index>& starts) {
    DeviceSigns rows{{context, starts}, {context, starts.back()}};
    if (starts.back() > 0) decode(context, matrix, rows.starts.data(), rows.entries.data());
    return rows;
}

/// A sparse matrix of signs, drawn a band of rows at a time, which bounds the memory whatever the shape and the
/// density.
class SignMatrix final : public DeviceMap {
public:
    SignMatrix(SharedContext shared, const RandomMatrix& matrix, const Scaling& scaling, bool stored)
        : DeviceMap(std::move(shared)),
          matrix_(matrix),
          scaling_(context(), scaling),
          band_rows_(
              std::min(matrix.rows_holding(context().block_bytes() / Index{sizeof(SparseEntry)}), kMostOutputs)) {
        if (!stored && band_rows_ < matrix.rows) return;  // a single band is drawn once for all the blocks of a task
        for (Index first = 0; first < matrix.rows; first += band_rows_) stored_.push_back(draw_band(first));
    }

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        with_dtype(samples_in(task.out).dtype(), [&]<Real T>(T) { project<T>(task, not_finite); });
    }

    template <Real T>
    void project(const MapTask& task, Flag* not_finite) const {
        project_blocks<T>(context(), task, scaling_, longest_launch(), [&](MatrixView<const T> z, MatrixView<T> out) {
            for (Index first = 0; first < matrix_.rows; first += band_rows_) {
                const DeviceSigns band = stored_.empty() ? draw_band(first) : stored_[first / band_rows_];
                multiply_by_signs(context(), z, band, matrix_.factor, out.slice_columns(first, band.starts.size() - 1),
                                  not_finite);
            }
        });
    }

    /// The rows whose sums with one band take too short a time for a display's watchdog.
    Index longest_launch() const {
        const double sums = static_cast<double>(band_rows_ * matrix_.columns) * matrix_.density.value_or(1);
        return kWarp * (1 + static_cast<Index>(16 * static_cast<double>(context().block_bytes()) / (1 + sums)));
    }

    DeviceSigns draw_band(Index first) const {
        const RandomMatrix band = matrix_.slice_rows(first, std::min(band_rows_, matrix_.rows - first));
        return draw(context(), band, find_starts(context(), band));
    }

    RandomMatrix matrix_;
    Buffer<ColumnScale> scaling_;
    Index band_rows_;
    std::vector<DeviceSigns> stored_;
};

}  // namespace

std::unique_ptr<RowMap> Gpu::sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) {
    const Call call(*context_);
    return std::make_unique<SignMatrix>(context_, matrix, scaling, stored);
}

Signs Gpu::signs(const RandomMatrix& matrix) {
    const Call call(*context_);
    Signs rows{find_starts(*context_, matrix)};
    rows.columns.resize(rows.row_starts.back());
    draw(*context_, matrix, rows.row_starts).entries.download(rows.columns);
    return rows;
}

std::vector<Index> Gpu::sign_starts(const RandomMatrix& matrix) {
    const Call call(*context_);
    return find_starts(*context_, matrix);
}

}  // namespace lowdim::cuda
