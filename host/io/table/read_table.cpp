#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/precision.hpp"
#include "core/wording.hpp"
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
        table.notes.emplace_back("the rows exceed their share of `memory`, so they are streamed from disk");
    }
}

/// Sets the counts and the fill values, and says what was done. `describe(j)` names a feature.
void account_for_missing(const io::ReadSummary& all, Missing missing, const auto& describe, Table& table) {
    const std::vector<Index>& cells = all.missing_cells;
    table.missing_cells = std::reduce(cells.begin(), cells.end());
    table.incomplete_rows = all.incomplete_rows;
    if (cells.empty()) return;
    const auto worst = std::ranges::max_element(cells);
    const std::string worst_name = describe(worst - cells.begin());
    const bool own_means = missing == Missing::mean && table.fill_values.empty();
    if (all.rows == 0 || (own_means && *worst == all.rows))
        fail<DataError>("every row has a missing value, and column {} has {}; leave it out with `drop`", worst_name,
                        *worst);
    if (own_means) table.fill_values = all.means;
    if (table.missing_cells == 0) return;
    const std::string found =
        fmt::format("{} (most in column {})", counted(table.missing_cells, "missing cell"), worst_name);
    const std::string rows = counted(table.incomplete_rows, "row");
    table.warnings.push_back(
        missing == Missing::drop
            ? fmt::format("dropped {} of {}, with {}", rows, all.rows + table.incomplete_rows, found)
            : fmt::format("filled {} in {} with {}", found, rows,
                          own_means ? "the columns' means" : "the means of the fit"));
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
    for (const Index column : selection.carried)
        tags.names.push_back(schema.names.empty() ? fmt::format("column{}", column + 1) : schema.names[column]);
    if (tags.rows_dropped || !tags.names.empty()) {
        tags.open = [spool = store.tags(), cells = tags.names.size(), before] {
            return io::read_tags(spool, cells, before);
        };
    }
    return tags;
}

Table read_own_rows(const std::vector<std::filesystem::path>& paths, const ReadOptions& options, Group& group) {
    check_options(options);
    const auto files = std::make_shared<io::Stack>(paths, options, group);
    const io::Schema& schema = files->schema();
    Table table;
    const io::Selection selection = io::select_columns(schema, options, table.notes);
    const Index columns = std::ssize(selection.features);
    if (columns == schema.columns) table.row_shape = schema.row_shape;
    if (!schema.names.empty()) {
        for (const Index column : selection.features) table.column_names.push_back(schema.names[column]);
    }

    const bool can_fill = options.expected && !options.expected->fill_values.empty();
    const Missing missing = options.missing.value_or(can_fill ? Missing::mean : Missing::error);
    if (can_fill && missing == Missing::mean) table.fill_values = options.expected->fill_values;
    const Dtype dtype = options.dtype.value_or(schema.dtype);
    // A mean that fills a gap needs more digits than float16 has.
    const Element widest_kept = missing == Missing::mean ? Element::i8 : Element::f16;
    const Element element = schema.element && *schema.element <= widest_kept ? *schema.element : element_of(dtype);
    const std::size_t memory = options.memory.value_or(SIZE_MAX);
    const std::size_t rows_held =
        io::RowStore::bytes_for_values(memory) / std::max<Index>(columns, 1) / size_of(element);
    const bool in_place =
        std::cmp_greater(schema.rows_in_place.value_or(0), rows_held) && columns > 0 && missing != Missing::drop;
    io::RowStore store({columns, dtype, element, missing, memory, !in_place});
    files->read(selection, store, table, options);
    io::ReadSummary all = store.summary();
    all.warnings.insert(all.warnings.begin(), table.warnings.begin(), table.warnings.end());
    all.notes = table.notes;
    if (group.size() > 1) all = io::pooled(group, all);
    table.warnings = all.warnings;
    table.notes = all.notes;

    const auto describe = [&](Index j) { return describe_column(schema.names, selection.features[j]); };
    account_for_missing(all, missing, describe, table);
    table.tags = tags_of(store, schema, selection, group.size() > 1 ? number_among(group, store) : 0);
    (dtype == Dtype::f32 ? hand_over_values<float> : hand_over_values<double>)(store, files, table);
    return table;
}

}  // namespace

Table read_table(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
    Group& group = options.group != nullptr ? *options.group : Group::alone();
    Table table;
    group.together([&] { table = read_own_rows(paths, options, group); });
    return table;
}

}  // namespace lowdim
