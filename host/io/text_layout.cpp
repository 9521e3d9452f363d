#include "io/text_layout.hpp"

#include <algorithm>
#include <array>

#include "io/number.hpp"
#include "io/tokenizer.hpp"

namespace lowdim::io {
namespace {

using namespace std::string_view_literals;

struct Record {
    std::vector<std::string> cells;
    Index line = 0;

    /// The cells up to the last that is not empty.
    Index width() const {
        return cells.rend() -
               std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
    }
};

/// The start of the file as one delimiter and decimal mark read it, without its empty records.
struct Reading {
    char delimiter;
    char decimal;
    std::vector<Record> records{};

    bool is_number(const std::string& cell) const { return parse_number(cell, decimal).has_value(); }
    bool has_number(const Record& record) const {
        return std::ranges::any_of(record.cells, [&](const auto& cell) { return is_number(cell); });
    }

    /// How much of the text it explains: the digits that lie in numbers, less those that do not.
    Index score() const {
        Index total = 0;
        for (const Record& record : records) {
            for (const std::string& cell : record.cells) {
                const Index digits = std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; });
                total += is_number(cell) ? digits : -digits;
            }
        }
        return total;
    }

    /// The records whose width differs from the one before.
    Index raggedness() const {
        Index count = 0;
        for (std::size_t i = 1; i < records.size(); ++i) count += records[i].width() != records[i - 1].width() ? 1 : 0;
        return count;
    }
};

struct Sample {
    std::string_view text;
    bool whole_file;
};

void refuse_other_formats(InputFile& file) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kSignatures{{
        {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
        {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
        {"PK\x03\x04", "a zip archive, as .xlsx and .npz files are; save the table as CSV or .npy"},
        {"PAR1", "Parquet; save the table as CSV or .npy"},
        {"\x1F\x9D", "compressed as .Z; uncompress it"},
        {"\xFD"
         "7zXZ",
         "compressed as .xz; uncompress it"},
        {"BZh91AY", "compressed as .bz2; uncompress it"},
    }};
    const std::string_view start = file.peek(4096);
    for (const auto& [signature, what] : kSignatures) {
        if (start.starts_with(signature)) throw file.error("the file is {}", what);
    }
    if (start.find('\0') != std::string_view::npos) throw file.error("the file is neither .npy nor UTF-8 text");
}

/// Enough lines to judge by, however long they are.
Sample take_sample(InputFile& file) {
    constexpr Index kLineBreaks = 24;
    constexpr std::size_t kLongestSample = std::size_t{1} << 26;
    for (std::size_t size = 1 << 16;; size *= 4) {
        const std::string_view text = file.peek(size);
        const Index breaks = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
        if (text.size() < size || breaks >= kLineBreaks || size == kLongestSample) return {text, text.size() < size};
    }
}

std::vector<Record> split_records(const Sample& sample, char delimiter) {
    struct Collector {
        std::vector<Record> records{};
        Record current{};

        void cell(std::string_view text) { current.cells.emplace_back(text); }
        void end_record(Index line) {
            current.line = line;
            if (current.width() > 0) records.push_back(std::move(current));
            current = {};
        }
    } collector;
    Tokenizer tokenizer(delimiter, collector);
    tokenizer.feed(sample.text);
    if (sample.whole_file) tokenizer.finish();
    return std::move(collector.records);
}

/// The reading that explains the most, then the least ragged, then the most common.
Reading best_reading(const Sample& sample, const ReadOptions& options) {
    const std::string delimiters = options.delimiter ? std::string{*options.delimiter} : ",\t;| ";
    const std::string decimals = options.decimal ? std::string{*options.decimal} : ".,";
    std::optional<Reading> best;
    std::pair<Index, Index> best_merit;
    for (const char delimiter : delimiters) {
        for (const char decimal : decimals) {
            // Absent, a delimiter reads the file as one column, and the first does that already.
            const bool absent = sample.text.find(delimiter) == std::string_view::npos;
            if (best && absent && !(decimal == ',' && delimiter == ';')) continue;
            Reading reading{delimiter, decimal, split_records(sample, delimiter)};
            const std::pair merit{reading.score(), -reading.raggedness()};
            // Lines of "1,5" are two columns, or one with a decimal comma. Only a one-word header says the second.
            const bool one_column = absent && !reading.records.empty() && !reading.has_number(reading.records.front());
            if (best &&
                (absent && !one_column && !options.decimal ? merit.first <= best_merit.first : merit <= best_merit))
                continue;
            best = std::move(reading);
            best_merit = merit;
        }
    }
    return std::move(best).value();
}

/// 1,234 is a decimal in Germany and a thousand in England. One comma that cannot group digits settles it.
void refuse_ambiguous_commas(const InputFile& file, const Reading& reading) {
    std::optional<std::pair<std::string_view, Index>> doubtful;
    for (const Record& record : reading.records) {
        for (const std::string& cell : record.cells) {
            const std::size_t comma = cell.find(',');
            if (comma == std::string::npos || !reading.is_number(cell)) continue;
            const std::size_t start = cell.find_first_not_of("+-");
            if (cell.size() - comma != 4 || comma == start || comma - start > 3 || cell[start] == '0') return;
            if (!doubtful) doubtful = {cell, record.line};
        }
    }
    if (doubtful) {
        throw file.error(
            "line {}: the comma in '{}' could mark decimals or thousands; set `decimal` to ',' for the "
            "first, or save the file without thousands separators",
            doubtful->second, doubtful->first);
    }
}

/// pandas names columns 0, 1, 2 and so on when they have no names.
bool counts_columns(const Record& record) {
    const Index first = record.cells.front().empty() ? 1 : 0;
    for (Index j = first; j < record.width(); ++j) {
        if (record.cells[j] != std::to_string(j - first)) return false;
    }
    return record.width() - first >= 2;
}

/// Whether pandas wrote this record as a header, and it is not just the first row of a table of small integers.
bool is_default_header(const Reading& reading, std::vector<Record>::const_iterator record) {
    const auto has_fraction = [&](const std::string& cell) { return cell.find(reading.decimal) != std::string::npos; };
    return counts_columns(*record) && std::next(record) != reading.records.end() &&
           (record->width() >= 5 || std::ranges::any_of(std::next(record)->cells, has_fraction));
}

}  // namespace

TextLayout find_layout(InputFile& file, const ReadOptions& options) {
    refuse_other_formats(file);
    if (constexpr auto kByteOrderMark = "\xEF\xBB\xBF"sv; file.peek(kByteOrderMark.size()) == kByteOrderMark) {
        file.skip_peeked(kByteOrderMark.size());
    }
    const Sample sample = take_sample(file);
    const Reading reading = best_reading(sample, options);
    if (reading.decimal == ',' && !options.decimal) refuse_ambiguous_commas(file, reading);
    const std::vector<Record>& records = reading.records;
    if (records.empty()) throw file.error("{}", sample.whole_file ? "the data is empty" : "a line is over 64 MB long");

    // The data starts at the first record that has a number and is no comment. Of the records above it, the first
    // that is as wide as the data is the header, and the others are titles.
    auto data = std::ranges::find_if(records, [&](const Record& record) {
        return reading.has_number(record) && !record.cells.front().starts_with('#');
    });
    if (data == records.end()) {
        throw file.error("{}",
                         records.size() == 1 ? "the data is empty: no line holds a number" : "no line holds a number");
    }
    auto header = std::find_if(records.begin(), data, [&](const Record& record) {
        return record.width() >= data->width() && (reading.delimiter != ' ' || record.width() == data->width());
    });
    TextLayout layout{.delimiter = reading.delimiter, .decimal = reading.decimal};
    if (header == data && options.header.value_or(is_default_header(reading, data))) {
        if (!options.header) {
            layout.warnings.push_back(
                fmt::format("{}: line {} counts 0, 1, 2 and so on, so it is read as a header; "
                            "set `header` to no if it is data",
                            file.name(), header->line));
        }
        if (++data == records.end()) throw file.error("the data is empty: there is only a header");
    }
    if (options.header == false) data = header;
    if (header == data && header != records.begin() && reading.delimiter != ' ' && std::prev(data)->width() > 1 &&
        !std::prev(data)->cells.front().starts_with('#')) {
        throw file.error("ragged rows: the header on line {} has {} cells, but line {} has {}", std::prev(data)->line,
                         std::prev(data)->width(), data->line, data->width());
    }

    layout.first_line = data->line;
    layout.columns = header->width();
    if (header != data) {
        layout.names.assign(header->cells.begin(), header->cells.begin() + layout.columns);
        layout.names.front().erase(0, layout.names.front().find_first_not_of("# "));  // as numpy.savetxt writes it
    }
    layout.holds_numbers.resize(layout.columns);
    for (auto record = data; record != records.end(); ++record) {
        // With no header, a first row that ends in empty cells is still as wide as those below it.
        if (header == data && record->width() <= std::ssize(data->cells))
            layout.columns = std::max(layout.columns, record->width());
        layout.holds_numbers.resize(layout.columns);
        for (Index j = 0; j < std::min(layout.columns, record->width()); ++j) {
            if (reading.is_number(record->cells[j])) layout.holds_numbers[j] = true;
        }
    }
    if (const Index skipped = (data - records.begin()) - (header != data ? 1 : 0); skipped > 0) {
        layout.warnings.push_back(fmt::format("{}: skipped {} line{} of text above the data, which starts on line {}",
                                              file.name(), skipped, skipped > 1 ? "s" : "", data->line));
    }
    return layout;
}

}  // namespace lowdim::io
