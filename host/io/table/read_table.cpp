#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/precision.hpp"
#include "core/wording.hpp"
#include "io/table/open_files.hpp"
#include "io/table/side_columns.hpp"
#include "io/table/stack.hpp"
#include "io/table/tag_store.hpp"

namespace lowdim {
namespace {

void check_options(const ReadOptions& options) {
    if (const char decimal = options.decimal.value_or('.'); decimal != '.' && decimal != ',') {
        refuse("decimal", "is '{}', but must be '.' or ','", decimal);
    }
    const char delimiter = options.delimiter.value_or(',');
    if (std::string_view("0123456789+-.eE\"\r\n").find(delimiter) != std::string_view::npos)
        refuse("delimiter", "is '{}', but must be no quote, line break or part of a number", delimiter);
    require(options.min_cells.value_or(1) >= 1, "min_cells", options.min_cells.value_or(1), "at least 1");
    if (options.label && options.labels) refuse("labels", "and `label` both classify the rows; give one of them");
    if (const auto& expected = options.expected) {
        for (const Index size : {std::ssize(expected->names), std::ssize(expected->fill_values)}) {
            if (size > 0 && size != expected->count)
                refuse("expected", "has a count of {}, but a list of {}", expected->count, size);
        }
    }
}

template <Real T>
void fill_missing(MatrixView<T> block, const std::vector<double>& fill_values) {
    for (Index i = 0; i < block.rows && !fill_values.empty(); ++i) {
        for (Index j = 0; j < block.columns; ++j) {
            if (std::isnan(block(i, j))) block(i, j) = static_cast<T>(fill_values[j]);
        }
    }
}

/// Rows that stay on disk: in their own files if there is no spool.
template <Real T>
class DiskRows final : public RowSource<T> {
public:
    DiskRows(const io::RowStore& store, std::shared_ptr<io::Stack> files, std::vector<double> fill_values)
        : rows_(store.rows()),
          columns_(store.columns()),
          element_(store.element()),
          spool_(store.values()),
          files_(spool_ ? nullptr : std::move(files)),
          fill_values_(std::move(fill_values)) {}

    Index rows() const override { return rows_; }
    Index columns() const override { return columns_; }
    bool may_be_held() const override { return false; }

    void read(Index first, MatrixView<T> block) override {
        Index done = 0;
        const auto convert = [&](const Samples& stored) {
            stored.read(block.slice_rows(std::exchange(done, done + stored.rows()), stored.rows()));
        };
        if (!spool_) files_->read_again(first, block.rows, convert);

        const Index row_bytes = columns_ * size_of(element_);
        std::vector<char> bytes;
        while (done < block.rows) {
            const Index count = std::min(1 + (1 << 18) / std::max<Index>(row_bytes, 1), block.rows - done);
            bytes.resize(count * row_bytes);
            spool_->read((first + done) * row_bytes, bytes);
            convert({bytes.data(), element_, count, columns_, columns_});
        }
        fill_missing(block, fill_values_);
    }

private:
    Index rows_;
    Index columns_;
    Element element_;
    std::shared_ptr<const io::Spool> spool_;
    std::shared_ptr<io::Stack> files_;
    std::vector<double> fill_values_;
};

template <Real T>
void hand_over_values(const io::RowStore& store, const std::shared_ptr<io::Stack>& files, Table& table) {
    const std::vector<double> fill_values = table.missing_cells > 0 ? table.fill_values : std::vector<double>();
    if (store.values() && !store.values()->on_disk()) {
        const std::shared_ptr<void> memory = store.values()->release();
        if (store.element() == kElementOf<T>)
            fill_missing<T>({static_cast<T*>(memory.get()), store.rows(), store.columns()}, fill_values);
        table.values =
            Samples(memory.get(), store.element(), store.rows(), store.columns(), store.columns()).held_by(memory);
        if (std::same_as<T, double>) table.values = table.values.in_float64();
    } else {
        const auto source = std::make_shared<DiskRows<T>>(store, files, fill_values);
        table.values = Samples(*source).held_by(source);
        table.notes.emplace_back(io::kStreamedNote);
    }
}

/// Returns the input rows that lower ranks have. If any rank left rows out, all number theirs.
Index number_among(Group& group, io::RowStore& store) {
    const Index before = group.place(store.input_rows()).before;
    const bool shifted = group.place(store.rows()).before != before && store.rows() > 0;
    if (group.place(store.numbered() || shifted ? 1 : 0).total > 0) store.start_numbering();
    return before;
}

RowTags tags_of(const io::RowStore& store, const io::Schema& schema, const io::Selection& selection, Index before) {
    RowTags tags{.label = selection.label, .rows_dropped = store.numbered()};
    for (const Index column : selection.carried) {
        tags.names.push_back(schema.names.empty() ? fmt::format("column{}", column + 1) : schema.names[column]);
        if (!schema.types.empty()) tags.types.push_back(schema.types[column]);
    }
    if (tags.rows_dropped || !tags.names.empty()) {
        tags.open = [spool = store.tags(), cells = tags.names.size(), before] {
            return io::read_tags(spool, cells, before);
        };
    }
    return tags;
}

/// If it `keeps_gaps`, they stay NaN. The rule for them must then be `mean`.
Table read_dense(std::vector<io::InputFile> inputs, const ReadOptions& options, Group& group, bool keeps_gaps = false) {
    const auto files = std::make_shared<io::Stack>(std::move(inputs), options, group);
    const io::Schema& schema = files->schema();
    Table table;
    const Index weights = options.weights ? io::find_column(schema, "weights", *options.weights) : io::kAbsent;
    const io::Selection selection = io::select_columns(schema, options, table.notes);
    const Index columns = std::ssize(selection.features);
    if (columns == schema.columns) table.row_shape = schema.row_shape;
    io::name_features(schema, selection, table);

    const Missing missing = io::choose_missing(options, table);
    const Dtype dtype = options.dtype.value_or(schema.dtype);
    // A mean that fills a gap needs more digits than float16 has.
    const Element widest_kept = missing == Missing::mean ? Element::i8 : Element::f16;
    const Element element = schema.element && *schema.element <= widest_kept ? *schema.element : element_of(dtype);
    const std::size_t memory = options.memory.value_or(SIZE_MAX);
    const std::size_t rows_held =
        io::RowStore::bytes_for_values(memory) / std::max<Index>(columns, 1) / size_of(element);
    const Index min_cells = io::cells_needed(options, missing, columns);
    const bool in_place =
        std::cmp_greater(schema.rows_in_place.value_or(0), rows_held) && columns > 0 && min_cells == 0;
    io::RowStore store({columns, dtype, element, missing, memory, !in_place, min_cells});
    files->read(selection, store, table, options);
    io::ReadSummary all = store.summary();
    all.warnings.insert(all.warnings.begin(), table.warnings.begin(), table.warnings.end());
    all.notes = table.notes;
    if (group.size() > 1) all = io::pooled(group, all);
    table.warnings = all.warnings;
    table.notes = all.notes;

    const auto describe = [&](Index j) { return describe_column(schema.names, selection.features[j]); };
    if (!keeps_gaps) account_for_missing(all, missing, describe, table);
    const Index before = group.size() > 1 ? number_among(group, store) : 0;
    table.tags = tags_of(store, schema, selection, before);
    if (options.weights && !options.expected) {
        io::read_weights(table, store.rows(), std::ranges::find(selection.carried, weights) - selection.carried.begin(),
                         [&](Index row) { return files->notation_of(row - before); });
        DiskRows<double> with_gaps(store, files, {});
        if (missing == Missing::mean) io::weigh_fill_values(table, with_gaps, group);
    }
    (dtype == Dtype::f32 ? hand_over_values<float> : hand_over_values<double>)(store, files, table);
    io::attach_labels(table, options, group.place(store.input_rows()).total);
    return table;
}

/// A table that is to be transposed, or stacked with sparse rows. Its first column of text names its rows.
io::MatrixFile as_matrix(io::InputFile input, ReadOptions options) {
    io::MatrixFile matrix{.name = input.name(), .rows = {}, .in_place = true, .is_dense = true};
    options.label = options.weights = {};
    options.labels = {};
    options.min_cells = {};
    options.expected = {};
    options.drop = options.carry = {};
    options.missing = Missing::mean;
    if (options.memory) *options.memory /= 2;
    std::vector<io::InputFile> alone;
    alone.push_back(std::move(input));
    Table table = read_dense(std::move(alone), options, Group::alone(), true);
    matrix.rows = as_sparse(table.values);
    std::tie(matrix.column_names, matrix.row_shape, matrix.warnings, matrix.notes) =
        std::tie(table.column_names, table.row_shape, table.warnings, table.notes);
    std::erase(matrix.notes, io::kStreamedNote);

    for (const std::string& name : table.tags.names) matrix.row_columns.push_back({name, {}});
    const RowTags::Reader next = table.tags.open ? table.tags.open() : nullptr;
    for (Index i = 0; next && i < matrix.rows.rows(); ++i) {
        for (std::size_t k = 0; const std::string& cell : next().cells) matrix.row_columns[k++].cells.push_back(cell);
    }
    if (!matrix.row_columns.empty()) {
        matrix.row_names = std::move(matrix.row_columns.front());
        matrix.row_columns.erase(matrix.row_columns.begin());
    }
    return matrix;
}

Table read_files(std::vector<io::OpenFile> files, const ReadOptions& options, Group& group) {
    const bool are_tables = !options.transpose && std::ranges::all_of(files, [](const io::OpenFile& file) {
        return std::holds_alternative<io::InputFile>(file);
    });
    std::vector<io::InputFile> inputs;
    std::vector<io::MatrixFile> matrices;
    for (io::OpenFile& file : files) {
        auto* input = std::get_if<io::InputFile>(&file);
        if (are_tables) {
            inputs.push_back(std::move(*input));
            continue;
        }
        matrices.push_back(input != nullptr ? as_matrix(std::move(*input), options) : std::get<0>(std::move(file)));
        if (options.transpose) transpose(matrices.back(), io::Budget(options));
    }
    files.clear();
    return are_tables ? read_dense(std::move(inputs), options, group) : join_files(std::move(matrices), options, group);
}

Table read_own_rows(const std::vector<std::filesystem::path>& paths, ReadOptions options, Group& group) {
    check_options(options);
    if (options.weights) options.carry.push_back(*options.weights);
    std::vector<std::string> choices;  // of a sheet or an array, which may be what is at fault
    try {
        Table table = read_files(io::open_files(paths, options, group, choices), options, group);
        table.notes.insert(table.notes.begin(), choices.begin(), choices.end());
        return table;
    } catch (const DataError& error) {
        if (choices.empty()) throw;
        fail<DataError>("{} ({})", error.what(), choices.front());
    }
}

}  // namespace

Table read_table(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
    Group& group = options.group != nullptr ? *options.group : Group::alone();
    Table table;
    group.together([&] { table = read_own_rows(paths, options, group); });
    return table;
}

}  // namespace lowdim
