// From matrix files to a table: stacking, the choice of columns, missing values, and where the rows are kept.
#include <cmath>
#include <numeric>

#include "core/precision.hpp"
#include "io/labelled/matrix_file.hpp"
#include "io/sparse/block_store.hpp"
#include "io/sparse/entry_sorter.hpp"
#include "io/table/columns.hpp"
#include "io/table/row_store.hpp"
#include "io/table/side_columns.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

Samples in_dtype(const Samples& rows, Dtype dtype) {
    SparseFacts facts = facts_of(rows);
    if (std::exchange(facts.dtype, dtype) == dtype) return rows;
    return rewritten(rows, facts, [](Index, SparseRow&) {});
}

/// Puts the file's columns in the order of the first's.
void align_columns(MatrixFile& file, const MatrixFile& first) {
    const Index columns = first.rows.columns();
    if (file.rows.columns() != columns)
        fail<DataError>("{}: it has {} columns, but {} has {}", file.name, file.rows.columns(), first.name, columns);
    if (file.column_names.empty() || first.column_names.empty() || file.column_names == first.column_names) return;
    const std::vector<Index> places = find_names(file.column_names, first.column_names);
    if (const auto lacking = std::ranges::find(places, kAbsent); lacking != places.end())
        fail<DataError>("{}: it has the column {}, which {} does not", file.name,
                        describe_column(file.column_names, lacking - places.begin()), first.name);
    file.rows = with_columns(file.rows, {places.begin(), places.end()}, columns);
}

/// Adds a column's cells, after empty ones for the earlier files that lack it.
void append_cells(RowColumn& all, RowColumn& more, Index rows_before) {
    all.type = all.name.empty() || all.type == more.type ? more.type : CellType::unknown;
    all.name = more.name;
    all.cells.resize(rows_before);
    std::ranges::move(more.cells, std::back_inserter(all.cells));
}

MatrixFile stack_files(std::vector<MatrixFile> files) {
    const auto dtype_of = [](const MatrixFile& file) { return file.rows.dtype(); };
    const Dtype dtype = dtype_of(*std::ranges::max_element(files, {}, dtype_of));
    MatrixFile all = std::move(files.front());
    std::vector parts{in_dtype(all.rows, dtype)};
    Index rows = all.rows.rows();
    for (MatrixFile& file : std::span(files).subspan(1)) {
        align_columns(file, all);
        parts.push_back(in_dtype(file.rows, dtype));
        if (all.column_names.empty()) all.column_names = std::move(file.column_names);
        if (file.row_names)
            append_cells(all.row_names ? *all.row_names : all.row_names.emplace(), *file.row_names, rows);
        for (RowColumn& column : file.row_columns) {
            const auto same = std::ranges::find(all.row_columns, column.name, &RowColumn::name);
            append_cells(same != all.row_columns.end() ? *same : all.row_columns.emplace_back(), column, rows);
        }
        rows += file.rows.rows();
        all.in_place &= file.in_place;
        all.is_dense &= file.is_dense;
        all.notes.insert(all.notes.end(), file.notes.begin(), file.notes.end());
        all.warnings.insert(all.warnings.end(), file.warnings.begin(), file.warnings.end());
    }
    if (files.size() > 1) all.name += " and the files after it";
    all.rows = stacked(std::move(parts));
    return all;
}

/// Turns one rank's share of the stacked files into a table.
class Joiner {
public:
    Joiner(MatrixFile all, const ReadOptions& options, Group& group)
        : all_(std::move(all)),
          options_(options),
          budget_(options),
          group_(group),
          before_(all_.rows.rows() * group.rank() / group.size()),
          rows_(all_.rows.slice_rows(before_, all_.rows.rows() * (group.rank() + 1) / group.size() - before_)),
          is_repeatable_(all_.in_place) {
        all_.rows = {};
        table_.notes = std::move(all_.notes);
        table_.warnings = std::move(all_.warnings);
        if (all_.row_names) carry(std::move(*all_.row_names));
        table_.tags.first_names_rows = all_.row_names.has_value();
        for (RowColumn& column : all_.row_columns) carry(std::move(column));
    }

    Table finish() {
        choose_columns();
        const Missing missing = choose_missing(options_, table_);
        check_as_read(missing);
        if (missing != Missing::error) mend_gaps(missing);
        table_.values = kept_values();
        if (table_.streamed()) table_.notes.emplace_back(kStreamedNote);
        set_tags();
        return std::move(table_);
    }

private:
    void carry(RowColumn column) {
        column.cells.resize(before_ + rows_.rows());
        column.cells.erase(column.cells.begin(), column.cells.begin() + before_);
        if (same_name(column.name, options_.label.value_or(all_.label.value_or(""))) && !table_.tags.label)
            table_.tags.label = carried_.size();
        table_.tags.names.push_back(column.name);
        table_.tags.types.push_back(column.type);
        carried_.push_back(std::move(column.cells));
    }

    /// Makes the rows quick to sweep again.
    void settle() {
        const bool is_too_large = sparse_bytes(rows_.rows(), rows_.nonzeros(), rows_.dtype()) > budget_.memory;
        if (!std::exchange(is_settled_, true) && !(is_repeatable_ && is_too_large)) rows_ = stored(rows_, budget_);
    }

    /// One of the matrix's own columns, as text.
    std::vector<std::string> cells_of(Index column) {
        settle();
        std::vector<std::string> cells(before_);
        for_each_block(rows_.slice_columns(column, 1), 1 << 16, [&](const auto& block, Index) {
            for (Index i = 0; i < block.rows; ++i) cells.push_back(fmt::to_string(block(i, 0)));
        });
        return cells;
    }

    void choose_columns() {
        const Schema schema{rows_.columns(), std::move(all_.column_names)};
        const auto is_carried = [&](const std::string& name) {
            return std::ranges::any_of(table_.tags.names,
                                       [&](const std::string& carried) { return same_name(carried, name); });
        };
        ReadOptions own = options_;
        if (own.label && is_carried(*own.label)) own.label.reset();
        std::erase_if(own.carry, is_carried);
        const Selection selection = select_among(schema, own);

        std::vector<std::pair<std::string_view, std::string>> named;
        if (own.label) named.emplace_back("label", *own.label);
        for (const std::string& name : own.carry) named.emplace_back("carry", name);
        for (const auto& [option, name] : named) {
            const Index j = find_column(schema, option, name);
            if (option == "label") table_.tags.label = carried_.size();
            carry(
                {schema.names.empty() ? fmt::format("column{}", j + 1) : schema.names[j], cells_of(j), CellType::real});
        }

        name_features(schema, selection, table_);
        if (std::ssize(selection.features) == schema.columns) table_.row_shape = all_.row_shape;
        rows_ = with_columns(rows_, places_of(selection.features, schema.columns), std::ssize(selection.features));
        features_ = selection.features;
    }

    Selection select_among(const Schema& schema, const ReadOptions& own) try {
        return select_columns(schema, own, table_.notes);
    } catch (const InvalidArgument& error) {
        const std::vector<std::string>& names = all_.all_row_columns;
        if (names.empty() || (error.argument != "label" && error.argument != "carry")) throw;
        const std::string_view message = error.what();
        const std::size_t start = error.argument.size() + 3;
        refuse(error.argument, "{}, but that is neither a gene nor among obs's {}",
               message.substr(start, message.find(", but") - start),
               list_first("column", names.size(), [&](std::size_t i) { return in_quotes(names[i]); }));
    }

    /// Has each sweep refuse what is not finite, unless it is missing and may be.
    void check_as_read(Missing missing) {
        const auto read = [rows = rows_, name = all_.name, features = features_, before = before_, missing](
                              Index first, Index most, int threads) {
            SparseBlock block = read_block(rows, first, most, threads);
            for (Index at = block.find_non_finite().value_or(block.starts.back()); at < block.starts.back(); ++at) {
                const double value = block.with_values([&](const auto* values) -> double { return values[at]; });
                if (std::isfinite(value) || (std::isnan(value) && missing != Missing::error)) continue;
                DataError error(fmt::format("{}: row {}, column {}: {}{}", name, before + first + block.row_of(at) + 1,
                                            features[block.columns[at]] + 1, RowStore::why_refused(value),
                                            std::isinf(value) && block.dtype == Dtype::f32 ? " in float32" : ""));
                error.row = before + first + block.row_of(at);
                error.column = features[block.columns[at]];
                throw DataError(error);
            }
            return block;
        };
        rows_ = sparse_samples(facts_of(rows_), read);
        is_repeatable_ |= std::exchange(is_settled_, false);
    }

    ReadSummary find_gaps(Missing missing) {
        ReadSummary found{.missing_cells = std::vector<Index>(rows_.columns())};
        std::vector<double> sums(rows_.columns());
        SparseRow row;
        for_each_sparse_block(rows_, budget_.threads, [&](const SparseBlock& block, Index) {
            for (Index i = 0; i < block.rows(); ++i) {
                block.copy_row(i, row);
                const Index gaps = std::ranges::count_if(row.values, [](double value) { return std::isnan(value); });
                is_kept_.push_back(gaps == 0 ||
                                   rows_.columns() - gaps >= cells_needed(options_, missing, rows_.columns()));
                if (!is_kept_.back() && missing == Missing::fit) continue;
                found.incomplete_rows += static_cast<Index>(gaps > 0);
                for (Index at = 0; at < row.size(); ++at) {
                    found.missing_cells[row.columns[at]] += static_cast<Index>(std::isnan(row.values[at]));
                    if (!std::isnan(row.values[at])) sums[row.columns[at]] += row.values[at];
                }
            }
        });
        found.dropped_rows = std::ranges::count(is_kept_, false);
        found.rows = rows_.rows() - found.dropped_rows;
        for (Index j = 0; missing == Missing::mean && j < rows_.columns(); ++j)
            found.means.push_back(sums[j] / static_cast<double>(found.rows - found.missing_cells[j]));
        return found;
    }

    void mend_gaps(Missing missing) {
        settle();
        const auto describe = [&](Index j) {
            return table_.column_names.empty() ? std::to_string(features_[j] + 1)
                                               : describe_column(table_.column_names, j);
        };
        const ReadSummary own = find_gaps(missing);
        const ReadSummary all = group_.size() > 1 ? pooled(group_, own) : own;
        account_for_missing(all, missing, describe, table_);
        table_.tags.rows_dropped = all.dropped_rows > 0;
        if (!table_.tags.rows_dropped) is_kept_.clear();
        if (table_.incomplete_rows == 0 && all.dropped_rows == 0) return;
        const auto fill = [means = table_.fill_values](Index, SparseRow& row) {
            for (Index at = 0; at < row.size(); ++at) {
                if (std::isnan(row.values[at])) row.values[at] = means[row.columns[at]];
            }
        };
        rows_ = stored(missing != Missing::mean ? rows_ : rewritten(rows_, facts_of(rows_), fill), budget_, is_kept_);
    }

    /// A dense file's rows are dense again, if they fit.
    Samples kept_values() {
        if (!all_.is_dense ||
            std::cmp_greater(rows_.rows() * rows_.columns(), budget_.memory / size_of(rows_.element()))) {
            settle();
            return rows_;
        }
        return with_dtype(rows_.dtype(), [&]<Real T>(T) {
            Matrix<T> dense(rows_.rows(), rows_.columns());
            rows_.read(dense, budget_.threads);
            return owning(std::move(dense));
        });
    }

    void set_tags() {
        if (carried_.empty() && !table_.tags.rows_dropped) return;
        const auto kept = std::make_shared<const std::pair<decltype(carried_), std::vector<bool>>>(std::move(carried_),
                                                                                                   std::move(is_kept_));
        table_.tags.open = [kept, before = before_, rows = table_.values.rows()] {
            return RowTags::Reader(
                [kept, before, left = rows, next = Index{0}, tag = RowTag()]() mutable -> const RowTag& {
                    if (left-- <= 0) throw InvalidArgument("there are more rows than `tags`");
                    while (!kept->second.empty() && !kept->second[next]) ++next;
                    tag.cells.clear();
                    for (const std::vector<std::string>& column : kept->first) tag.cells.push_back(column[next]);
                    tag.input_row = before + ++next;
                    return tag;
                });
        };
    }

    MatrixFile all_;
    const ReadOptions& options_;
    Budget budget_;
    Group& group_;
    Index before_;
    Samples rows_;
    bool is_repeatable_;  ///< whether a second sweep costs no more than one from a copy on disk would
    bool is_settled_ = false;
    std::vector<Index> features_;
    std::vector<std::vector<std::string>> carried_;
    std::vector<bool> is_kept_;  ///< for each row, and empty unless some are dropped
    Table table_;
};

}  // namespace

void transpose(MatrixFile& file, const Budget& budget) {
    file.rows = transpose_of(file.rows, budget);
    file.in_place = false;
    std::vector<std::string> names = file.row_names ? std::move(file.row_names->cells) : std::vector<std::string>();
    file.row_names.reset();
    if (!file.column_names.empty()) file.row_names = {"name", std::move(file.column_names)};
    file.column_names = std::move(names);
    for (const RowColumn& column : std::exchange(file.row_columns, {}))
        file.notes.push_back(fmt::format("left out, since `transpose` makes it a row: {}", in_quotes(column.name)));
    file.label.reset();
    file.all_row_columns.clear();
    file.row_shape.clear();
}

Table join_files(std::vector<MatrixFile> files, const ReadOptions& options, Group& group) {
    if (options.weights && options.missing == Missing::mean && !options.expected)
        refuse("missing", "is mean, but sparse and transposed files have no weighted means: set it to drop or fit");
    MatrixFile all = stack_files(std::move(files));
    const Index input_rows = all.rows.rows();
    Table table = Joiner(std::move(all), options, group).finish();
    if (options.weights && !options.expected) {  // one of the matrix's own columns is the last to be carried
        const std::vector<std::string>& names = table.tags.names;
        const auto named =
            std::ranges::find_if(names, [&](const auto& name) { return same_name(name, *options.weights); });
        read_weights(table, table.values.rows(), (named != names.end() ? named : names.end() - 1) - names.begin(),
                     [](Index) { return Notation(); });
    }
    attach_labels(table, options, input_rows);
    return table;
}

}  // namespace lowdim::io
