#include "io/table/side_columns.hpp"

#include <unordered_map>

#include "io/bytes/line_blocks.hpp"
#include "io/table/reader.hpp"
#include "io/table/tag_store.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {
namespace {

/// The first and the last column of a file of labels.
struct LabelFile {
    void add(std::span<const std::string> cells) {
        if (cells.size() > 1) keys.push_back(cells.front());
        labels.push_back(cells.back());
    }

    std::string name = "label";
    bool may_have_header = false;
    std::vector<std::string> keys{};  ///< none, if it has one column
    std::vector<std::string> labels{};
};

LabelFile read_binary_labels(Reader& reader, const InputFile& file) {
    constexpr Index kMostColumns = 2;
    const Schema schema = reader.schema();
    if (schema.columns < 1 || (schema.columns > kMostColumns && schema.names.empty()))
        throw file.error("it has {} columns, but `labels` takes one, after any that names the rows", schema.columns);
    Selection ends{.features = {}, .carried = {0}};
    if (schema.columns > 1) ends.carried.push_back(schema.columns - 1);
    RowStore store({0, Dtype::f64, Element::f64, Missing::error, SIZE_MAX, false, 0});
    std::vector<std::string> remarks;
    reader.read({ends, store, remarks, remarks, [](Index) {}});

    LabelFile found;
    if (!schema.names.empty()) found.name = schema.names.back();
    const RowTags::Reader next = read_tags(store.tags(), ends.carried.size(), 0);
    for (Index i = 0; i < store.rows(); ++i) found.add(next().cells);
    return found;
}

/// Labels may have no number among them, so the rules for tables do not serve. The delimiter is one that gives every
/// line as many cells, and with none each line is a label.
LabelFile read_text_labels(InputFile& file, const ReadOptions& options) {
    if (options.encoding && !file.is_sheet()) file.decode_from(*options.encoding);
    if (file.peek(3) == "\xEF\xBB\xBF") file.skip_peeked(3);
    const char line_end = line_end_in(file.peek(1 << 16));
    std::string text;
    LineBlocks blocks(file, 1 << 20, line_end);
    for (std::string block; blocks.read(block);) text += block;
    if (!is_utf8(text) || text.find('\0') != std::string::npos)
        throw file.error("the labels are not UTF-8 text; give their `encoding`");

    for (const char delimiter : {'\t', ';', ',', Dialect::kNone}) {
        LabelFile found{.may_have_header = true};
        std::size_t width = 0;
        bool is_even = true;
        Tokenizer tokenizer(file, {delimiter, line_end}, [&](const Record& record) {
            if (width == 0) width = record.cells.size();
            is_even &= record.cells.size() == width;
            if (!record.cells.empty()) found.add(record.cells);
        });
        tokenizer.feed(text);
        if (tokenizer.finish() && is_even && (width > 1 || delimiter == Dialect::kNone)) return found;
    }
    throw file.error("the labels have a quote that is never closed");
}

/// For each of the table's rows, the line of the file whose key is its first carried cell, if all have one.
std::optional<std::vector<Index>> match_by_name(const Table& table, const LabelFile& file) {
    std::unordered_map<std::string_view, Index> lines;
    for (const std::string& key : file.keys) lines.emplace(key, std::ssize(lines));
    if (table.tags.names.empty() || lines.size() != file.labels.size()) return std::nullopt;
    std::vector<Index> found;
    std::optional<std::string> lacking;
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < table.values.rows(); ++i) {
        const std::string& name = next().cells.front();
        const auto line = lines.find(name);
        if (line != lines.end()) found.push_back(line->second);
        if (line == lines.end() && !lacking) lacking = name;
    }
    if (lacking && 2 * std::ssize(found) > table.values.rows())
        refuse<DataError>("labels", "names most of the rows, but not {}", in_quotes(*lacking));
    return lacking ? std::nullopt : std::optional(found);
}

std::vector<Index> match_by_position(const Table& table, const LabelFile& file, Index input_rows, Index before) {
    const Index header = std::ssize(file.labels) - input_rows;
    if (header != 0 && (header != 1 || !file.may_have_header))
        refuse<DataError>("labels", "has {}, but the data has {}", counted(std::ssize(file.labels), "line"),
                          counted(input_rows, "row"));
    std::vector<Index> lines;
    const RowTags::Reader next = table.tags.open ? table.tags.open() : nullptr;
    for (Index i = 0; i < table.values.rows(); ++i)
        lines.push_back(header + (next ? next().input_row - 1 : before + i));
    return lines;
}

}  // namespace

void read_weights(Table& table, std::size_t place, const std::function<Notation(Index)>& notation_of) {
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < table.values.rows(); ++i) {
        const RowTag& tag = next();
        const Notation notation = notation_of(tag.input_row - 1);
        const std::string& cell = tag.cells[place];
        const double weight = notation.is_missing(cell) ? NAN : notation.number(cell).value_or(NAN);
        if (!(weight >= 0 && std::isfinite(weight)))
            throw RowError(
                tag.input_row - 1,
                fmt::format("has the weight {}, but `weights` must be numbers, and not negative", in_quotes(cell)));
        table.weights.push_back(weight);
    }
}

void attach_labels(Table& table, const ReadOptions& options, Index input_rows) {
    if (!options.labels) return;
    std::vector<std::string> notes;
    InputFile input = as_sheet(InputFile(*options.labels), {}, notes);
    const std::unique_ptr<Reader> reader = open_binary(input, SIZE_MAX);
    LabelFile file = reader ? read_binary_labels(*reader, input) : read_text_labels(input, options);
    const Index before = (options.group != nullptr ? *options.group : Group::alone()).place(table.values.rows()).before;
    std::optional<std::vector<Index>> lines = match_by_name(table, file);
    if (!lines) lines = match_by_position(table, file, input_rows, before);
    if (file.may_have_header && std::ssize(file.labels) == input_rows + 1 && std::ranges::count(*lines, 0) == 0)
        file.name = file.labels.front();

    const auto own = std::make_shared<std::vector<std::string>>();
    for (const Index line : *lines) own->push_back(file.labels[line]);
    RowTags& tags = table.tags;
    tags.label = tags.names.size();
    tags.names.push_back(file.name);
    if (!tags.types.empty()) tags.types.push_back(CellType::category);
    tags.open = [open = std::move(tags.open), own, before] {
        return RowTags::Reader(
            [next = open ? open() : nullptr, own, before, row = Index{0}, tag = RowTag()]() mutable -> const RowTag& {
                if (row == std::ssize(*own)) throw InvalidArgument("there are more rows than `tags`");
                tag = next ? next() : RowTag{before + row + 1};
                tag.cells.push_back((*own)[row++]);
                return tag;
            });
    };
}

}  // namespace lowdim::io
