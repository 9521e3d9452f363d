#include "io/sparse/block_store.hpp"

#include "core/wording.hpp"
#include "io/bytes/limits.hpp"

namespace lowdim {
namespace io {
namespace {

std::vector<Index> from_zero(std::span<const Index> starts) {
    std::vector<Index> own(starts.begin(), starts.end());
    for (Index& start : own) start -= starts.front();
    return own;
}

/// On disk a block is its columns, and then its values.
Samples written_to(const std::shared_ptr<Spool>& disk, const SparseBlock& block, Index columns) {
    constexpr Index kColumnBytes = sizeof(SparseColumn);
    const Index value_bytes = size_of(element_of(block.dtype));
    const auto append = [&](const void* array, Index size) {
        const auto start = static_cast<Index>(disk->size());
        const char* from = static_cast<const char*>(array) + block.starts.front() * size;
        for_each_piece(0, block.entries() * size, 1 << 19,
                       [&](Index first, Index count) { std::copy_n(from + first, count, disk->extend(count)); });
        return start;
    };
    const Index columns_at = append(block.columns, kColumnBytes);
    const Index values_at = append(block.values, value_bytes);
    const auto read = [=, starts = from_zero(block.starts), dtype = block.dtype](Index first, Index most, int threads) {
        const NewBlock made(from_zero(std::span(starts).subspan(first, most + 1)), dtype);
        share_out(made.block.entries(), workers_for(made.block.entries(), threads), [&](int, Index begin, Index end) {
            const auto fetch = [&](Index at, void* to, Index size) {
                disk->read(at + (starts[first] + begin) * size,
                           {static_cast<char*>(to) + begin * size, static_cast<std::size_t>((end - begin) * size)});
            };
            fetch(columns_at, made.columns, kColumnBytes);
            fetch(values_at, made.values, value_bytes);
        });
        return made.block;
    };
    return sparse_samples({block.rows(), columns, block.entries(), block.dtype, Keeping::streamed}, read);
}

}  // namespace

void check_sparse_shape(const std::string& file, Index rows, Index columns, Index entries) {
    if (rows <= 0 || columns <= 0) fail<DataError>("{}: the data is empty: it is {} × {}", file, rows, columns);
    for (const auto& [count, spare, noun] :
         {std::tuple(rows, kSpareSparseRows, "rows"), std::tuple(columns, kMostArrayColumns, "columns")}) {
        const Index limit =
            std::min(spare + kLinesPerEntry * std::min(entries, kMostSparseColumns), kMostSparseColumns);
        if (count > limit)
            fail<DataError>("{}: {} {} are over the limit of {} for a matrix of {} entries", file, count, noun, limit,
                            entries);
    }
}

void BlockStore::add(const SparseBlock& block, Index columns) {
    if (const std::size_t bytes = sparse_bytes(block.rows(), block.entries(), block.dtype); bytes <= room_) {
        room_ -= bytes;
        return parts_.push_back(holding(block, columns));
    }
    if (!disk_) disk_ = std::make_shared<Spool>(0);
    parts_.push_back(written_to(disk_, block, columns));
}

Samples stored(const Samples& rows, const Budget& budget, const std::vector<bool>& kept) {
    BlockStore store(budget.memory);
    for_each_sparse_block(rows, budget.threads, [&](const SparseBlock& block, Index first) {
        budget.report(first, rows.rows());
        if (kept.empty() && block.owner) return store.add(block, rows.columns());
        std::vector<Index> picked;
        for (Index i = 0; i < block.rows(); ++i) {
            if (kept.empty() || kept[first + i]) picked.push_back(i);
        }
        store.add(build_block(std::ssize(picked), block.dtype, block.entries(), budget.threads,
                              [&](Index i, SparseRow& entries) { block.copy_row(picked[i], entries); }),
                  rows.columns());
    });
    if (rows.rows() == 0) return rows;
    return rows.dtype() == Dtype::f64 ? store.finish().in_float64() : store.finish();
}

}  // namespace io

Samples cache_sparse(const Samples& samples, const ReadOptions& options) {
    return io::stored(as_sparse(samples), io::Budget(options));
}

}  // namespace lowdim
