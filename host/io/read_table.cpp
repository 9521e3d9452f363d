#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <numeric>

#include "io/reader.hpp"

namespace lowdim {
namespace {

std::unique_ptr<io::Reader> open_reader(io::InputFile& file, const ReadOptions& options) {
    if (file.peek(io::kNpyMagic.size()) == io::kNpyMagic) return io::open_npy(file);
    return io::is_idx(file) ? io::open_idx(file) : io::open_text(file, options);
}

struct OpenFile {
    io::InputFile file;
    std::unique_ptr<io::Reader> reader;
    io::Schema schema;

    OpenFile(const std::filesystem::path& path, const ReadOptions& options)
        : file(path), reader(open_reader(file, options)), schema(reader->schema()) {}
};

void check_options(const ReadOptions& options) {
    if (const char decimal = options.decimal.value_or('.'); decimal != '.' && decimal != ',') {
        throw InvalidArgument(fmt::format("`decimal` is '{}', but must be '.' or ','", decimal));
    }
    const char delimiter = options.delimiter.value_or(',');
    if (std::string_view("0123456789+-.eE\"\r\n").find(delimiter) != std::string_view::npos) {
        throw InvalidArgument(
            fmt::format("`delimiter` is '{}', but must be no quote, line break or part of a number", delimiter));
    }
}

/// What the files have in common. They must agree on their columns.
io::Schema common_schema(const std::deque<OpenFile>& files) {
    io::Schema common = files.front().schema;
    for (const auto& [file, reader, schema] : files) {
        if (schema.columns != common.columns) {
            throw file.error("it has {} columns, but {} has {}", schema.columns, files.front().file.name(),
                             common.columns);
        }
        if (common.names.empty()) common.names = schema.names;
        if (const auto [own, other] = std::ranges::mismatch(schema.names, common.names); own != schema.names.end()) {
            throw file.error("column {} is '{}', but in an earlier file it is '{}'", own - schema.names.begin() + 1,
                             *own, *other);
        }
        if (schema.dtype == Dtype::f64) common.dtype = Dtype::f64;
    }
    return common;
}

Index find_column(const io::Schema& schema, std::string_view option, const std::string& column) {
    // Case matters only where it tells two columns apart.
    const bool exact = std::ranges::count(schema.names, column) > 0;
    const auto matches = [&](const std::string& name) {
        return exact ? name == column : strcasecmp(name.c_str(), column.c_str()) == 0;
    };
    const Index named = std::ranges::count_if(schema.names, matches);
    if (named == 1) return std::ranges::find_if(schema.names, matches) - schema.names.begin();
    if (named > 1) {
        throw InvalidArgument(
            fmt::format("`{}` is '{}', but {} columns have that name; give a number", option, column, named));
    }
    if (column == "last") return schema.columns - 1;

    Index number = 0;
    const char* end = column.data() + column.size();
    if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 && number <= schema.columns)
        return number - 1;

    constexpr std::size_t kNamesShown = 12;
    const auto shown = std::span(schema.names).first(std::min(kNamesShown, schema.names.size()));
    const std::string names = shown.empty() ? " (the data has no header)"
                                            : fmt::format(", or a column's name: {}{}", fmt::join(shown, ", "),
                                                          shown.size() < schema.names.size() ? ", ..." : "");
    throw InvalidArgument(fmt::format("`{}` is '{}', but must be a number from 1 to {} or 'last'{}", option, column,
                                      schema.columns, names));
}

std::vector<Index> columns_to_keep(const io::Schema& schema, const ReadOptions& options) {
    std::vector<Index> keep(schema.columns);
    std::iota(keep.begin(), keep.end(), 0);
    if (options.label) std::erase(keep, find_column(schema, "label", *options.label));
    for (const std::string& column : options.drop) std::erase(keep, find_column(schema, "drop", column));
    if (keep.empty()) throw InvalidArgument("`label` and `drop` leave no column");
    return keep;
}

}  // namespace

Table read_table(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
    if (paths.empty()) throw InvalidArgument("there is no file to read");
    check_options(options);
    std::deque<OpenFile> files;
    Progress progress{"reading"};
    for (const auto& path : paths) progress.total += files.emplace_back(path, options).file.size();
    const io::Schema schema = common_schema(files);
    const std::vector<Index> keep = columns_to_keep(schema, options);

    Table table;
    io::RowBuffer rows(options.dtype.value_or(schema.dtype), std::ssize(keep));
    for (OpenFile& open : files) {
        const auto report = [&, before = progress.done] {
            progress.done = before + open.file.position();
            if (options.progress && !options.progress(progress))
                throw Cancelled("cancelled while reading " + open.file.name());
        };
        open.reader->read({keep, rows, table.warnings, report});
    }
    table.values = rows.release();
    if (!schema.names.empty()) {
        for (const Index column : keep) table.column_names.push_back(schema.names[column]);
    }
    return table;
}

}  // namespace lowdim
