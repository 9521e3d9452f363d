#include "core/sparse/rows.hpp"

#include <cstring>
#include <numeric>

#include "core/precision.hpp"
#include "core/wording.hpp"

namespace lowdim {
namespace {

class FunctionRows final : public detail::SparseRows {
public:
    FunctionRows(const SparseFacts& facts, std::function<SparseBlock(Index, Index, int)> read)
        : SparseRows(facts), read_(std::move(read)) {}

    SparseBlock read(Index first, Index most, int threads) const override { return read_(first, most, threads); }

private:
    std::function<SparseBlock(Index, Index, int)> read_;
};

Samples in_precision_of(const Samples& model, const Samples& samples) {
    return model.dtype() == Dtype::f64 ? samples.in_float64() : samples;
}

}  // namespace

Samples sparse_samples(const SparseFacts& facts, std::function<SparseBlock(Index, Index, int)> read) {
    return detail::Access::make<Samples, const detail::SparseRows>(
        std::make_shared<FunctionRows>(facts, std::move(read)));
}

SparseBlock read_block(const Samples& samples, Index first, Index most, int threads) try {
    return sparse_rows_of(samples).read(first_sparse_row(samples) + first, most, threads);
} catch (const RowError& error) {
    throw error.after(-first_sparse_row(samples));
}

Samples rewritten(const Samples& samples, const SparseFacts& facts, RowEdit edit) {
    const auto read = [samples, dtype = facts.dtype, edit = std::move(edit)](Index first, Index most, int threads) {
        const SparseBlock from = read_block(samples, first, most, threads);
        return build_block(from.rows(), dtype, from.entries(), threads, [&](Index row, SparseRow& entries) {
            from.copy_row(row, entries);
            edit(first + row, entries);
        });
    };
    const Keeping keeping = std::max(facts_of(samples).keeping, Keeping::derived);
    return in_precision_of(samples,
                           sparse_samples({samples.rows(), facts.columns, facts.nonzeros, facts.dtype, keeping}, read));
}

Samples with_columns(const Samples& samples, std::vector<SparseColumn> places, Index columns) {
    if (columns == samples.columns() && std::ranges::equal(places, std::views::iota(Index{0}, columns))) return samples;
    SparseFacts facts = facts_of(samples);
    facts.columns = columns;
    return rewritten(samples, facts,
                     [places = std::move(places)](Index, SparseRow& entries) { entries.move_columns(places); });
}

std::vector<SparseColumn> places_of(std::span<const Index> kept, Index columns) {
    std::vector<SparseColumn> places(columns, -1);
    for (SparseColumn k = 0; k < std::ssize(kept); ++k) places[kept[k]] = k;
    return places;
}

Samples as_sparse(const Samples& samples) {
    if (samples.is_sparse()) return samples;
    const Index columns = samples.columns();
    if (columns > kMostSparseColumns)
        fail<DataError>("{} columns are over the limit of {} for sparse rows", columns, kMostSparseColumns);
    const auto read = [samples, columns](Index first, Index most, int threads) {
        Matrix<double> dense(std::min(most, 1 + (Index{1} << 19) / (1 + columns)), columns);
        samples.slice_rows(first, dense.rows()).read(dense, threads);
        return build_block(dense.rows(), samples.dtype(), dense.rows() * columns, threads,
                           [&](Index row, SparseRow& entries) {
                               entries.values.assign(dense.row(row).begin(), dense.row(row).end());
                               entries.drop_zeros();
                           });
    };
    const Keeping keeping = !samples.is_source()    ? Keeping::derived
                            : samples.may_be_held() ? Keeping::source
                                                    : Keeping::streamed;
    return sparse_samples({samples.rows(), columns, samples.nonzeros(), samples.dtype(), keeping}, read);
}

Samples stacked(std::vector<Samples> parts) {
    if (parts.size() == 1) return parts.front();
    SparseFacts facts{0, parts.front().columns(), 0, facts_of(parts.front()).dtype, Keeping::in_memory};
    std::vector<Index> ends;
    for (const Samples& part : parts) {
        ends.push_back(facts.rows += part.rows());
        facts.nonzeros += part.nonzeros();
        facts.keeping = std::max(facts.keeping, facts_of(part).keeping);
    }
    return sparse_samples(facts, [parts = std::move(parts), ends](Index first, Index most, int threads) {
        const Index part = std::ranges::upper_bound(ends, first) - ends.begin();
        const Index before = ends[part] - parts[part].rows();
        try {
            return read_block(parts[part], first - before, std::min(most, ends[part] - first), threads);
        } catch (const RowError& error) {
            throw error.after(before);
        }
    });
}

Samples holding(SparseBlock block, Index columns) {
    const SparseFacts facts{block.rows(), columns, block.entries(), block.dtype, Keeping::in_memory};
    return sparse_samples(
        facts, [block = std::move(block)](Index first, Index most, int) { return block.slice(first, most); });
}

Samples loaded(const Samples& samples, int threads) {
    std::vector<Samples> parts;
    for_each_sparse_block(samples, threads, [&](SparseBlock block, Index) {
        if (!block.owner) {
            block = build_block(block.rows(), block.dtype, block.entries(), threads,
                                [&](Index row, SparseRow& entries) { block.copy_row(row, entries); });
        }
        parts.push_back(holding(std::move(block), samples.columns()));
    });
    return parts.empty() ? samples : in_precision_of(samples, stacked(std::move(parts)));
}

SparseMatrix to_sparse(const Samples& samples) {
    SparseMatrix matrix{{0}};
    for_each_sparse_block(as_sparse(samples), thread_count(), [&](const SparseBlock& block, Index) {
        block.with_values([&](const auto* values) {
            for (Index row = 0; row < block.rows(); ++row) {
                for (Index at = block.starts[row]; at < block.starts[row + 1]; ++at) {
                    if (values[at] == 0) continue;
                    matrix.columns.push_back(block.columns[at]);
                    matrix.values.push_back(values[at]);
                }
                matrix.row_starts.push_back(std::ssize(matrix.values));
            }
        });
    });
    return matrix;
}

}  // namespace lowdim
