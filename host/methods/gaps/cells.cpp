#include "methods/gaps/cells.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace lowdim {
namespace methods {
namespace {

void for_each_host_block(Backend& backend, const Samples& samples,
                         const std::function<void(MatrixView<const double>, Index first, int workers)>& visit) {
    const int threads = backend.on_host().info.cores;
    for_each_block<double>(
        samples.memory() == Memory::host ? samples : edited(backend, samples, Dtype::f64, [](Index, auto) {}),
        1 + (1 << 18) / samples.columns(),
        [&](MatrixView<const double> block, Index first) {
            visit(block, first, workers_for(block.rows * block.columns, threads));
        },
        threads);
}

/// Adds a row's cells to sums about each column's first.
void add_cells(std::span<ColumnCells> columns, const double* row, double weight) {
    for (ColumnCells& column : columns) {
        const double value = *row++;
        const bool is_there = !std::isnan(value);
        if (column.count == 0 && is_there) column.origin = value;
        const double step = std::array{0.0, value - column.origin}[is_there ? 1 : 0];  // with no branch to mispredict
        column.count += static_cast<Index>(is_there);
        column.weight += weight * static_cast<double>(is_there);
        column.offset += weight * step;
        column.squares += weight * step * step;
    }
}

std::string from_one(Index place) { return std::to_string(place + 1); }

std::string too_few_of(const TooFewCells::Lines& lines, std::string_view noun, const auto& name) {
    const bool is_one = lines.places.size() == 1;
    const std::string list =
        list_first(noun, lines.places.size(), [&](std::size_t i) { return name(lines.places[i]); });
    if (lines.most == 0) return fmt::format("{} {} empty", list, is_one ? "is" : "are");
    return fmt::format("{} {} {}, and the fit needs {}", list, is_one ? "has only" : "have at most",
                       counted(lines.most, "cell"), lines.needed);
}

std::string too_few(const TooFewCells::Lines& rows, const TooFewCells::Lines& columns,
                    const TooFewCells::Naming& row_name, const TooFewCells::Naming& column_name) {
    std::vector<std::string> faults;
    const auto them = [](const TooFewCells::Lines& lines) { return lines.places.size() == 1 ? "it" : "them"; };
    if (!columns.places.empty()) {
        faults.push_back(fmt::format("{}: leave {} out with `drop`{}", too_few_of(columns, "column", column_name),
                                     them(columns), columns.most > 1 ? ", or `keep` fewer components" : ""));
    }
    if (!rows.places.empty()) {
        faults.push_back(fmt::format("{}: leave {} out with `min_cells={}`", too_few_of(rows, "row", row_name),
                                     them(rows), rows.most + 1));
    }
    return fmt::format("{}", fmt::join(faults, "; and "));
}

}  // namespace

std::vector<Index> count_cells(Backend& backend, const Samples& samples) {
    std::vector<Index> counts(samples.rows());
    for_each_host_block(backend, samples, [&](MatrixView<const double> block, Index first, int workers) {
        share_out(block.rows, workers, [&](int, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                Index gaps = 0;
                Index infinite = 0;
                for (const double value : block.row(i)) {
                    gaps += static_cast<Index>(std::isnan(value));
                    infinite += static_cast<Index>(std::abs(value) == HUGE_VAL);
                }
                counts[first + i] = infinite > 0 ? -1 : block.columns - gaps;
            }
        });
        for (Index i = 0; i < block.rows; ++i) {
            if (counts[first + i] >= 0) continue;
            const auto cell = std::ranges::find_if(block.row(i), [](double value) { return std::isinf(value); });
            throw RowError(first + i, "(counting from 1) is infinite", cell - block.row(i).begin());
        }
    });
    return counts;
}

// Columns that share a row are merged into a group. The first few rows nearly always leave only one.
std::optional<Index> Cells::unlinked_column() const {
    std::vector<Index> parents(samples.columns());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](Index j) {
        while (parents[j] != j) j = parents[j] = parents[parents[j]];
        return j;
    };
    Index groups = samples.columns();
    for (Index start = 0; start < samples.rows() && groups > 1; start = 2 * start + 16) {
        const Samples piece = samples.slice_rows(start, std::min(start + 16, samples.rows() - start));
        for_each_host_block(backend, piece, [&](MatrixView<const double> block, Index first, int) {
            for (Index i = 0; i < block.rows; ++i) {
                std::optional<Index> root;
                for (Index j = 0; j < block.columns && weights[start + first + i] > 0; ++j) {
                    if (std::isnan(block(i, j))) continue;
                    root = root.value_or(root_of(j));
                    groups -= root_of(j) != root ? 1 : 0;
                    parents[root_of(j)] = *root;
                }
            }
        });
    }
    for (Index j = 1; j < samples.columns(); ++j) {
        if (root_of(j) != root_of(0)) return j;
    }
    return std::nullopt;
}

Cells::Cells(Backend& device, Samples all, std::vector<double> row_weights, ProgressCallback callback)
    : backend(device),
      samples(std::move(all)),
      weights(std::move(row_weights)),
      progress(std::move(callback)),
      rows(samples.rows() - std::ranges::count(weights, 0)),
      count(std::reduce(weights.begin(), weights.end())),
      columns(samples.columns()) {
    for_each_host_block(backend, samples, [&](MatrixView<const double> block, Index first, int workers) {
        share_out(block.columns, workers, [&](int, Index begin, Index end) {
            for (Index i = 0; i < block.rows; ++i) {
                if (weights[first + i] > 0)
                    add_cells(std::span(columns).subspan(begin, end - begin), &block(i, begin), weights[first + i]);
            }
        });
    });
    for (Index j = 0; j < samples.columns(); ++j) {
        ColumnCells& column = columns[j];
        const bool varies = column.offset != 0 || column.squares != 0;
        if (!varies) continue;
        column.offset /= column.weight;
        column.squares -= column.weight * column.offset * column.offset;
        if (!(std::abs(std::log10(column.variance())) < 280))
            fail<DataError>("the unit of column {} is too extreme for a fit with gaps: rescale it", j + 1);
    }
}

Cells Cells::sample(Index most, std::uint64_t seed) const {
    if (rows <= most) return *this;
    const Index drawn = most * samples.rows() / rows;
    const backend::Partition partition({drawn, samples.rows() - drawn, 0}, seed);
    std::vector<double> own;
    for (Index i = 0; i < samples.rows(); ++i) {
        if (partition.part_of(i) == backend::Partition::kTraining) own.push_back(weights[i]);
    }
    return {backend, owning(draw_rows(backend, samples, drawn, seed, backend::Scaling(samples.columns()))),
            std::move(own), progress};
}

SharedRows Cells::weigh(const Samples& whole) const {
    const SharedRows plain(Group::alone(), backend, whole, progress);
    return std::ranges::count(weights, 1) == whole.rows() ? plain : plain.weighted(weights);
}

Index Cells::varying_columns() const {
    return std::ssize(columns) - std::ranges::count(columns, 0.0, &ColumnCells::squares);
}

}  // namespace methods

TooFewCells::TooFewCells(Lines thin_rows, Lines thin_columns)
    : DataError(methods::too_few(thin_rows, thin_columns, methods::from_one, methods::from_one)),
      rows(std::move(thin_rows)),
      columns(std::move(thin_columns)) {
    if (!rows.places.empty()) row = rows.places.front();
    if (!columns.places.empty()) column = columns.places.front();
}

std::string TooFewCells::worded(const Naming& row_name, const Naming& column_name) const {
    return methods::too_few(rows, columns, row_name, column_name);
}

}  // namespace lowdim
