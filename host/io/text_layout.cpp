#include "io/text_layout.hpp"

#include <algorithm>
#include <span>

#include "backend/wording.hpp"
#include "io/decoder.hpp"
#include "io/excerpt.hpp"

namespace lowdim::io {
namespace {

using Records = std::span<const Record>;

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

/// The numbers of a record, if they rise by even steps, as years or wavelengths do. Else none.
std::vector<double> even_series(const Excerpt& excerpt, const Record& record) {
    std::vector<double> series;
    for (const std::string& cell : record.cells) {
        if (const auto value = parse_number(cell, excerpt.decimal)) series.push_back(*value);
    }
    for (std::size_t j = 1; j < series.size(); ++j) {
        const double step = series[1] - series[0];
        if (!(step > 0 && std::abs(series[j] - series[j - 1] - step) <= 0.01 * step)) return {};
    }
    return series;
}

/// Columns may be named by numbers, and then nothing but their pattern tells the header from a row.
void refuse_doubtful_first_row(const InputFile& file, const Excerpt& excerpt, Records data) {
    const std::vector<double> series = even_series(excerpt, data.front());
    const bool years = series.size() >= 2 && std::ranges::all_of(series, [](double year) {
                           return year >= 1800 && year <= 2200 && year == std::floor(year);
                       });
    if (data.size() < 2 || !(years || series.size() >= 6)) return;
    const std::vector<double> next = even_series(excerpt, data[1]);
    if (next.size() == series.size() && (!years || next.front() >= 1800)) return;
    throw file.error("line {} counts {}, {} and so on, so it could be a header or a row; set `header` to yes or no",
                     data.front().line, series[0], series[1]);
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

    // The data starts at the first record that looks like data, unless that turns out to be the header.
    const auto first =
        std::ranges::find_if(excerpt.records, [&](const Record& record) { return is_data(excerpt, record); });
    Records data(first, excerpt.records.end());
    if (data.empty())
        throw file.error("the data is empty: no line holds a number{}",
                         excerpt.ends_in_quote ? ", or a quote is never closed" : "");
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

    layout.may_start_with_header = header == nullptr && !options.header;
    if (layout.may_start_with_header) refuse_doubtful_first_row(file, excerpt, data);
    if (header != nullptr) layout.names = names_in(file, *header);
    layout.columns = header != nullptr ? header->width : columns_without_header(data);
    layout.is_text = text_columns(excerpt, data, layout.columns);
    while (header != nullptr && data.data() - 1 > header &&
           is_row_without_numbers(*(data.data() - 1), layout.is_text)) {
        data = {data.data() - 1, data.size() + 1};
    }
    layout.first_line = data.front().line;
    if (const Index skipped = std::ssize(excerpt.records) - std::ssize(data) - (header != nullptr ? 1 : 0);
        skipped > 0) {
        layout.warnings.push_back(fmt::format("{}: skipped {} of text above the data, which starts on line {}",
                                              file.name(), counted(skipped, "line"), layout.first_line));
    }
    return layout;
}

}  // namespace lowdim::io
