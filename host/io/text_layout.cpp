#include "io/text_layout.hpp"

#include <algorithm>
#include <span>

#include "io/excerpt.hpp"

namespace lowdim::io {
namespace {

using Records = std::span<const Record>;

/// A row whose first cell is "#1" or a spreadsheet's "#N/A" is no comment.
bool is_comment(const Excerpt& excerpt, const Record& record) {
    const std::string& first = record.cells.front();
    if (!first.starts_with('#')) return false;
    return first == "#" || first[1] == ' ' || record.width == 1 || excerpt.numbers_in(record) < record.width - 1;
}

bool is_data(const Excerpt& excerpt, const Record& record) {
    return 2 * std::ranges::count_if(record.cells, is_missing) >= record.width ||
           (excerpt.numbers_in(record) > 0 && !is_comment(excerpt, record));
}

/// pandas names columns 0, 1, 2 and so on when they have no names. A table of small integers may start that way too.
bool starts_with_column_numbers(const Excerpt& excerpt, Records records) {
    const Record& record = records.front();
    const Index first = record.cells.front().empty() ? 1 : 0;
    if (record.width - first < 2 || records.size() < 2) return false;
    for (Index j = first; j < record.width; ++j) {
        if (record.cells[j] != std::to_string(j - first)) return false;
    }
    const auto has_fraction = [&](const std::string& cell) { return cell.find(excerpt.decimal) != std::string::npos; };
    return record.width >= 5 || std::ranges::any_of(records[1].cells, has_fraction);
}

/// Of the lines of text above the data, the first that is as wide as the data is the header, or failing that the last
/// such comment. The others are titles.
const Record* header_among(const InputFile& file, const Excerpt& excerpt, Records above, const Record& data) {
    const bool blanks = excerpt.delimiter == ' ';  // then any title has several cells
    const Record* comment = nullptr;
    for (const Record& record : above) {
        if (blanks ? record.width != data.width : record.width < data.width) continue;
        if (!is_comment(excerpt, record)) return &record;
        comment = &record;
    }
    if (comment != nullptr) return comment;
    if (!blanks && !above.empty() && above.back().width > 1 && !is_comment(excerpt, above.back())) {
        throw file.error(
            "ragged rows: the header on line {} has {} cells, but line {} has {}{}", above.back().line,
            above.back().width, data.line, data.width,
            above.back().width + 1 == data.width ? "; if R wrote this, write it with row.names = FALSE" : "");
    }
    return nullptr;
}

std::vector<std::string> names_in(const Record& header) {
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

std::vector<bool> columns_with_numbers(const Excerpt& excerpt, Records data, Index columns) {
    std::vector<bool> holds(columns);
    for (const Record& record : data) {
        for (Index j = 0; j < std::min(columns, record.width); ++j)
            holds[j] = holds[j] || excerpt.is_number(record.cells[j]);
    }
    return holds;
}

}  // namespace

TextLayout find_layout(InputFile& file, const ReadOptions& options) {
    const Excerpt excerpt = read_excerpt(file, options);
    TextLayout layout{.delimiter = excerpt.delimiter, .decimal = excerpt.decimal};

    // The data starts at the first record that looks like data, unless that turns out to be the header.
    const auto first =
        std::ranges::find_if(excerpt.records, [&](const Record& record) { return is_data(excerpt, record); });
    Records data(first, excerpt.records.end());
    if (data.empty()) throw file.error("the data is empty: no line holds a number");
    const Record* header = header_among(file, excerpt, {excerpt.records.begin(), first}, data.front());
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

    layout.first_line = data.front().line;
    layout.may_start_with_header = header == nullptr && !options.header;
    if (header != nullptr) layout.names = names_in(*header);
    layout.columns = header != nullptr ? header->width : columns_without_header(data);
    layout.holds_numbers = columns_with_numbers(excerpt, data, layout.columns);
    if (const Index skipped = std::ssize(excerpt.records) - std::ssize(data) - (header != nullptr ? 1 : 0);
        skipped > 0) {
        layout.warnings.push_back(fmt::format("{}: skipped {} line{} of text above the data, which starts on line {}",
                                              file.name(), skipped, skipped > 1 ? "s" : "", layout.first_line));
    }
    return layout;
}

}  // namespace lowdim::io
