#include "io/text_layout.hpp"

#include <algorithm>
#include <span>

#include "backend/wording.hpp"
#include "io/decoder.hpp"
#include "io/numeric_header.hpp"

namespace lowdim::io {
namespace {

/// A row whose first cell is "#1" or a spreadsheet's "#N/A" is no comment.
bool is_comment(const Excerpt& excerpt, const Record& record) {
    const std::string& first = record.cells.front();
    if (!first.starts_with('#') || is_missing(first)) return false;
    return first == "#" || first[1] == ' ' || record.width == 1 || excerpt.numbers_in(record) < record.width - 1;
}

bool is_data(const Excerpt& excerpt, const Record& record) {
    const auto is_mark = [](const std::string& cell) { return !cell.empty() && is_missing(cell); };
    return 2 * std::ranges::count_if(record.cells, is_mark) >= record.width ||
           (excerpt.numbers_in(record) > 0 && !is_comment(excerpt, record));
}

/// From the first record that looks like data. A title may hold a number too, but has another width than the table and
/// a header below it.
Records find_data(const Excerpt& excerpt) {
    const auto holds_data = [&](const Record& record) { return is_data(excerpt, record); };
    const Records all = excerpt.records;
    if (all.empty()) return all;
    const Index width = std::ranges::max(all.subspan(all.size() / 2), {}, &Record::width).width;
    const auto top = std::ranges::find(all, width, &Record::width);
    const auto below = std::find_if(top, all.end(), holds_data);
    return {below != top && below != all.end() ? below : std::ranges::find_if(all, holds_data), all.end()};
}

/// R leaves the column of row names out of its header. They are words, or count from 0 or 1.
bool lacks_row_names(const Excerpt& excerpt, const Record& header, const Record& row) {
    const std::string& name = row.cells.front();
    return header.width > 1 && header.width + 1 == row.width &&
           (name == "0" || name == "1" || !excerpt.is_number(name));
}

/// Of the lines above the data that are as wide as it, the header is the one with the most names. Among equals it is
/// the first after the last empty line, since units follow it and titles stand apart. A comment is the last resort.
const Record* header_among(const InputFile& file, const Excerpt& excerpt, Records above, const Record& data) {
    const bool blanks = excerpt.delimiter == ' ';  // then any title has several cells
    const auto names = [](const Record& record) {
        return std::ranges::count_if(record.cells, std::not_fn(&std::string::empty));
    };
    const Record* header = nullptr;
    const Record* comment = nullptr;
    Index line_before = 0;
    for (const Record& record : above) {
        const bool stands_apart = record.line > std::exchange(line_before, record.line) + 1;
        if ((blanks ? record.width != data.width : record.width < data.width) || is_data(excerpt, record)) continue;
        if (is_comment(excerpt, record)) {
            comment = &record;
        } else if (header == nullptr || names(record) > names(*header) - (stands_apart ? 1 : 0)) {
            header = &record;
        }
    }
    if (header != nullptr || comment != nullptr) return header != nullptr ? header : comment;
    if (above.empty() || is_comment(excerpt, above.back())) return nullptr;
    if (lacks_row_names(excerpt, above.back(), data)) return &above.back();
    if (!blanks && above.back().width > 1) {
        throw file.error("ragged rows: the header on line {} has {} cells, but line {} has {}", above.back().line,
                         above.back().width, data.line, data.width);
    }
    return nullptr;
}

std::vector<std::string> names_in(const InputFile& file, const Record& header) {
    if (!std::ranges::all_of(header.cells, is_utf8)) throw file.error("line {}: {}", header.line, kNotUtf8);
    std::vector<std::string> names(header.cells.begin(), header.cells.begin() + header.width);
    if (names.front().starts_with("# ")) names.front().erase(0, 2);  // as numpy.savetxt writes it
    for (std::string& name : names) {
        name.erase(name.find_last_not_of(' ') + 1);
        name.erase(0, name.find_first_not_of(' '));
    }
    return names;
}

/// A first row that ends in empty cells is still as wide as those below it.
Index columns_without_header(Records data) {
    Index columns = 0;
    for (const Record& record : data) {
        if (record.width <= std::ssize(data.front().cells)) columns = std::max(columns, record.width);
    }
    return columns;
}

/// A column is text if words outnumber its numbers, or if the whole file leaves it blank.
std::vector<bool> text_columns(const Excerpt& excerpt, Records data, Index columns) {
    std::vector<bool> is_text(columns);
    for (Index j = 0; j < columns; ++j) {
        Index numbers = 0;
        Index words = 0;
        for (const Record& record : data) {
            if (j < record.width && !is_missing(record.cells[j])) ++(looks_numeric(record.cells[j]) ? numbers : words);
        }
        is_text[j] = words > numbers || (numbers == 0 && excerpt.whole_file);
    }
    return is_text;
}

/// Whether this is a row that lacks all its numbers. A line of units has words in their places.
bool is_row_without_numbers(const Record& record, const std::vector<bool>& is_text) {
    if (record.cells.size() < is_text.size()) return false;
    for (std::size_t j = 0; j < is_text.size(); ++j) {
        if (!is_text[j] && !is_missing(record.cells[j])) return false;
    }
    return true;
}

}  // namespace

TextLayout find_layout(InputFile& file, const ReadOptions& options) {
    const Excerpt excerpt = read_excerpt(file, options);
    TextLayout layout{.delimiter = excerpt.delimiter, .decimal = excerpt.decimal};

    Records data = find_data(excerpt);
    if (data.empty())
        throw file.error("the data is empty: no line holds a number{}",
                         excerpt.ends_in_quote ? ", or a quote is never closed" : "");
    const Record* header = header_among(file, excerpt, {excerpt.records.data(), data.data()}, data.front());
    if (header != nullptr && options.header == false) {
        data = {std::exchange(header, nullptr), &excerpt.records.back() + 1};
    } else if (header == nullptr && options.header.value_or(starts_with_column_numbers(excerpt, data))) {
        header = &data.front();
        data = data.subspan(1);
        if (data.empty()) throw file.error("the data is empty: there is only a header");
        if (!options.header) {
            layout.warnings.push_back(fmt::format(
                "{}: line {} counts 0, 1, 2 and so on, so it is read as a header; set `header` to no if it is data",
                file.name(), header->line));
        }
    }

    layout.may_start_with_header = header == nullptr && !options.header;
    if (layout.may_start_with_header) doubt_first_row(file, excerpt, data, layout.warnings);
    if (header != nullptr) layout.names = names_in(file, *header);
    if (header != nullptr && lacks_row_names(excerpt, *header, data.front())) {
        layout.names.emplace(layout.names.begin());
        layout.warnings.push_back(
            fmt::format("{}: the header on line {} is one cell short, so the first column is taken for R's row names",
                        file.name(), header->line));
    }
    layout.columns = header != nullptr ? std::ssize(layout.names) : columns_without_header(data);
    layout.is_text = text_columns(excerpt, data, layout.columns);
    while (header != nullptr && data.data() - 1 > header &&
           is_row_without_numbers(*(data.data() - 1), layout.is_text)) {
        data = {data.data() - 1, data.size() + 1};
    }
    layout.first_line = data.front().line;
    layout.header_line = header != nullptr ? header->line : 0;
    if (const Index skipped = std::ssize(excerpt.records) - std::ssize(data) - (header != nullptr ? 1 : 0);
        skipped > 0) {
        layout.warnings.push_back(fmt::format(
            "{}: skipped {} of text above the data, which starts on line {}{}", file.name(), counted(skipped, "line"),
            layout.first_line, header != nullptr ? fmt::format("; the header is line {}", header->line) : ""));
    }
    return layout;
}

}  // namespace lowdim::io
