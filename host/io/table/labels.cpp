// A file of labels, and which of its lines belongs to each row.
#include <set>
#include <unordered_map>

#include "io/bytes/line_blocks.hpp"
#include "io/table/reader.hpp"
#include "io/table/side_columns.hpp"
#include "io/table/tag_store.hpp"
#include "io/text/tokenizer.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

using Column = std::vector<std::string>;

constexpr std::size_t kMostKeys = 8;  ///< the columns of either file that may name the rows

struct LabelFile {
    /// A line's label is its last cell.
    void add(std::span<const std::string> cells) {
        keys.resize(std::min(cells.size() - 1, kMostKeys));
        for (std::size_t k = 0; k < keys.size(); ++k) keys[k].push_back(cells[k]);
        labels.push_back(cells.back());
    }

    /// Whether the first line is a word over numbers or codes, or stands alone over a few classes.
    bool starts_like_header() const {
        if (!is_text || labels.size() < 2 || is_number(labels.front())) return false;
        const std::set<std::string_view> classes(labels.begin() + 1, labels.end());
        const auto is_value = [&](std::string_view label) {
            return label.empty() || is_number(label) || (has_digit(label) && !has_digit(labels.front()));
        };
        return !labels.front().empty() && !classes.contains(labels.front()) &&
               (3 * classes.size() < labels.size() || std::ranges::all_of(classes, is_value));
    }

    std::string name = "label";
    bool is_text = false;
    std::vector<Column> keys{};
    Column labels{};
};

/// Its labels are in the last column that holds no ids, since pandas writes its index last.
LabelFile read_binary_labels(Reader& reader, const InputFile& file) {
    const Schema schema = reader.schema();
    if (schema.columns < 1 || (schema.columns > 2 && schema.names.empty()))
        throw file.error("it has {} columns, but `labels` takes one, after any that names the rows", schema.columns);
    Index label = schema.columns - 1;
    while (label > 0 && !schema.kinds.empty() && schema.kinds[label] == ColumnKind::id) --label;
    Selection wanted;
    for (Index j = 0; j < schema.columns; ++j) {
        if (j != label && (j > label || std::cmp_less(j + 1, kMostKeys))) wanted.carried.push_back(j);
    }
    wanted.carried.push_back(label);
    RowStore store({0, Dtype::f64, Element::f64, Missing::error, SIZE_MAX, false, 0});
    std::vector<std::string> remarks;
    reader.read({wanted, store, remarks, remarks, [](Index) {}});

    LabelFile found;
    if (!schema.names.empty()) found.name = schema.names[label];
    const RowTags::Reader next = read_tags(store.tags(), wanted.carried.size(), 0);
    for (Index i = 0; i < store.rows(); ++i) found.add(next().cells);
    return found;
}

/// Labels may have no number among them, so the rules for tables do not serve. The delimiter is one that gives every
/// line as many cells, and with none each line is a label, even an empty one between others.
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
        LabelFile found{.is_text = true};
        std::size_t width = 0;
        Index next_line = 0;
        bool is_even = true;
        Tokenizer tokenizer(file, {delimiter, line_end}, [&](const Record& record) {
            if (width == 0) width = record.cells.size();
            is_even &= record.cells.size() == width;
            if (!is_even || width == 0) return;
            if (width == 1 && next_line > 0) found.labels.resize(found.labels.size() + (record.line - next_line));
            next_line = record.line + 1 + std::ranges::count(record.cells.back(), line_end);
            found.add(record.cells);
        });
        tokenizer.feed(text);
        if (tokenizer.finish() && is_even && (width > 1 || delimiter == Dialect::kNone)) return found;
    }
    throw file.error("the labels have a quote that is never closed");
}

/// One of the file's columns, held against one that the table carries.
class Match {
public:
    Match(const LabelFile& file, const Column& keys, const Column& names, bool ignores_case) {
        const auto folded = [&](const std::string& name) { return ignores_case ? lowercase(name) : name; };
        std::unordered_map<std::string, Index> line_of;
        for (Index line = 0; line < std::ssize(keys); ++line) {
            const auto [entry, is_new] = line_of.emplace(folded(keys[line]), line);
            if (!is_new && entry->second >= 0 && file.labels[entry->second] != file.labels[line])
                entry->second = kAbsent;
        }
        std::set<std::string_view> known;
        for (const std::string& name : names) {
            const auto entry = line_of.find(folded(name));
            const bool is_known = entry != line_of.end();
            if (is_known) known.insert(name);
            if (is_known) lines.push_back(entry->second);
            if (fault.empty() && (!is_known || entry->second == kAbsent))
                fault = is_known ? fmt::format("gives {} more than one label", in_quotes(name))
                                 : fmt::format("names most of the rows, but not {}", in_quotes(name));
        }
        // A column that only counts the lines, as pandas' index does, says less than one of names.
        const bool counts =
            keys.back() == std::to_string(names.size()) || keys.back() == std::to_string(names.size() - 1);
        if (2 * lines.size() > names.size()) strength = std::ssize(known) * (counts ? 1 : 2);
        is_in_order = keys.size() >= names.size() && std::equal(names.rbegin(), names.rend(), keys.rbegin());
    }

    std::vector<Index> lines;
    std::string fault;
    Index strength = 0;  ///< 0 unless it knows most of the rows
    bool is_in_order;
};

/// Each row's line, by the pair of columns that tells the most rows apart. Nothing, if the order has to decide.
std::optional<std::vector<Index>> match_by_name(Table& table, const LabelFile& file) {
    if (table.values.rows() == 0) return std::vector<Index>();
    if (file.keys.empty() || table.tags.names.empty()) return std::nullopt;
    std::vector<Column> carried(std::min(table.tags.names.size(), kMostKeys));
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < table.values.rows(); ++i) {
        const RowTag& tag = next();
        for (std::size_t k = 0; k < carried.size(); ++k) carried[k].push_back(tag.cells[k]);
    }
    std::optional<Match> best;
    for (const bool ignores_case : {false, true}) {
        for (const Column& keys : file.keys) {
            for (const Column& names : carried) {
                Match match(file, keys, names, ignores_case);
                if (match.strength > (best ? best->strength : 0)) best = std::move(match);
            }
        }
    }
    if (!best) table.warnings.emplace_back("no column of `labels` names the rows, so they are matched by their order");
    if (!best || (best->is_in_order && !best->fault.empty())) return std::nullopt;
    if (!best->fault.empty()) refuse<DataError>("labels", "{}", best->fault);
    return best->lines;
}

/// Rows of empty cells below a table need no labels.
std::vector<Index> match_by_position(const Table& table, const LabelFile& file, Index input_rows, Group& group) {
    const Index before = group.place(table.values.rows()).before;
    std::vector<Index> lines;
    const RowTags::Reader next = table.tags.open ? table.tags.open() : nullptr;
    for (Index i = 0; i < table.values.rows(); ++i) lines.push_back(next ? next().input_row - 1 : before + i);
    const Index used = std::ranges::max(group.gather(lines.empty() ? 0 : lines.back() + 1));

    const Index size = std::ssize(file.labels);
    const bool has_header = file.starts_like_header() || (file.is_text && size == input_rows + 1);
    if (const Index count = size - (has_header ? 1 : 0); count != input_rows && count != used) {
        refuse<DataError>("labels", "has {}{}, but the data has {}{}", counted(count, "line"),
                          has_header ? " below " + in_quotes(file.labels.front()) : "", counted(input_rows, "row"),
                          has_header && size == input_rows ? "; if that is a label too, put a header above it" : "");
    }
    for (Index& line : lines) line += has_header ? 1 : 0;
    return lines;
}

}  // namespace

void attach_labels(Table& table, const ReadOptions& options, Index input_rows) {
    if (!options.labels) return;
    std::vector<std::string> notes;
    InputFile input = as_sheet(InputFile(*options.labels), {}, notes);
    const std::unique_ptr<Reader> reader = open_binary(input, SIZE_MAX);
    LabelFile file = reader ? read_binary_labels(*reader, input) : read_text_labels(input, options);
    Group& group = options.group != nullptr ? *options.group : Group::alone();
    const Index before = group.place(table.values.rows()).before;
    std::optional<std::vector<Index>> lines = match_by_name(table, file);
    if (group.place(lines ? 0 : 1).total > 0) lines = match_by_position(table, file, input_rows, group);
    if (file.is_text && group.place(std::ranges::count(lines.value(), 0)).total == 0 &&
        (file.starts_like_header() || std::ssize(file.labels) == input_rows + 1))
        file.name = file.labels.front();

    const auto own = std::make_shared<std::vector<std::string>>();
    for (const Index line : lines.value()) own->push_back(file.labels[line]);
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
