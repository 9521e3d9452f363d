#include "io/sparse/compressed.hpp"

#include <cmath>

#include "core/wording.hpp"
#include "io/sparse/entry_sorter.hpp"

namespace lowdim::io {
namespace {

/// Converts indices, unless one is out of range.
bool narrow_indices(std::span<const double> indices, Index limit, std::vector<SparseColumn>& to) {
    int is_outside = 0;
#pragma omp simd reduction(| : is_outside)
    for (Index at = 0; at < std::ssize(indices); ++at)
        is_outside |= static_cast<int>(indices[at] < 0) | static_cast<int>(indices[at] >= static_cast<double>(limit));
    if (is_outside == 0) to.assign(indices.begin(), indices.end());
    return is_outside == 0;
}

SparseBlock read_lines(const Compressed& matrix, std::span<const Index> starts, Index first_line, Dtype dtype,
                       int threads) {
    const bool is_csr = matrix.format == SparseFormat::csr;
    const Index limit = is_csr ? matrix.columns : matrix.rows;
    const Index entries = starts.back() - starts.front();
    const std::shared_ptr<const char> indices = matrix.indices.fetch(starts.front(), entries, threads);
    const std::shared_ptr<const char> values = matrix.values.fetch(starts.front(), entries, threads);
    return build_block(std::ssize(starts) - 1, dtype, entries, threads, [&](Index i, SparseRow& line) {
        line.values.resize(starts[i + 1] - starts[i]);
        matrix.indices.load(indices.get(), starts[i] - starts.front(), line.values);
        if (!narrow_indices(line.values, limit, line.columns)) {
            const auto [least, most] = std::ranges::minmax(line.values);
            fail<DataError>("{}: {} {} has the index {}, but the {} {} have indices from 0 to {}", matrix.file,
                            is_csr ? "row" : "column", first_line + i + 1, least < 0 ? least : most, limit,
                            is_csr ? "columns" : "rows", limit - 1);
        }
        matrix.values.load(values.get(), starts[i] - starts.front(), line.values);
        // Cell Ranger lists each cell's genes from the last to the first.
        if (line.size() > 1 && line.columns.front() > line.columns.back()) {
            std::ranges::reverse(line.columns);
            std::ranges::reverse(line.values);
        }
        line.canonicalize();
    });
}

}  // namespace

std::shared_ptr<const char> StoredVector::fetch(Index first, Index count, int threads) const {
    const std::size_t bytes = count * type->size;
    const auto memory = std::static_pointer_cast<char>(detail::allocate_host(bytes + 1));
    read(first, {memory.get(), bytes}, threads);
    return memory;
}

std::vector<double> StoredVector::values(Index first, Index count) const {
    std::vector<double> loaded(count);
    load(fetch(first, count, 1).get(), 0, loaded);
    return loaded;
}

std::vector<Index> StoredVector::whole(const std::string& file) const {
    if (size > 0 && !type->is_integer())
        fail<DataError>("{}: an array of offsets or sizes does not hold integers", file);
    std::vector<Index> all;
    for (Index first = 0; first < size; first = std::ssize(all)) {
        for (const double value : values(first, std::min<Index>(size - first, 1 << 18)))
            all.push_back(static_cast<Index>(std::clamp(value, -0x1p62, 0x1p62)));
    }
    return all;
}

Samples rows_of(const Compressed& matrix, std::optional<Dtype> dtype, const Budget& budget) {
    const bool is_csr = matrix.format == SparseFormat::csr;
    const auto [lines, length] =
        is_csr ? std::pair(matrix.rows, matrix.columns) : std::pair(matrix.columns, matrix.rows);
    if (matrix.indices.size != matrix.values.size)
        fail<DataError>("{}: it has {} indices, but {} values", matrix.file, matrix.indices.size, matrix.values.size);
    if (!matrix.indices.type->is_integer() && matrix.indices.size > 0)
        fail<DataError>("{}: its indices are not integers", matrix.file);
    check_sparse_shape(matrix.file, matrix.rows, matrix.columns, matrix.values.size);
    if (matrix.starts.size != lines + 1)
        fail<DataError>("{}: its shape is {} × {}, which needs {} offsets, but it has {}", matrix.file, matrix.rows,
                        matrix.columns, lines + 1, matrix.starts.size);
    std::vector<Index> starts = matrix.starts.whole(matrix.file);
    try {
        check_starts(starts, matrix.values.size);
    } catch (const DataError& error) {
        fail<DataError>("{}: {}", matrix.file, error.what());
    }
    if (starts.front() != 0 || starts.back() != matrix.values.size)
        fail<DataError>("{}: its offsets run from {} to {}, but it has {} values", matrix.file, starts.front(),
                        starts.back(), matrix.values.size);
    const auto is_too_long = [&](Index start, Index end) { return end - start > 2 * length + (1 << 22); };
    if (const auto line = std::ranges::adjacent_find(starts, is_too_long); line != starts.end())
        fail<DataError>("{}: a line of {} cells claims {} entries", matrix.file, length, line[1] - line[0]);

    const SparseFacts facts{lines, length, starts.back(), dtype.value_or(matrix.values.type->dtype()),
                            Keeping::streamed};
    const Samples stored =
        sparse_samples(facts, [matrix, facts, starts = std::move(starts), entries = budget.entries_for(length)](
                                  Index first, Index most, int threads) {
            const std::span rest = std::span(starts).subspan(first, most + 1);
            return read_lines(matrix, rest.first(1 + rows_within(rest, entries)), first, facts.dtype, threads);
        });
    return is_csr ? stored : transpose_of(stored, budget);
}

}  // namespace lowdim::io
