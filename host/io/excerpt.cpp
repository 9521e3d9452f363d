#include "io/excerpt.hpp"

#include <algorithm>
#include <array>

#include "io/tokenizer.hpp"

namespace lowdim::io {
namespace {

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
    if (start.find('\0') != std::string_view::npos) throw file.error("the file is not .npy, IDX or UTF-8 text");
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

        void cell(std::string_view text) {
            current.cells.emplace_back(text);
            if (!text.empty()) current.width = std::ssize(current.cells);
        }
        void end_record(Index line) {
            current.line = line;
            if (current.width > 0) records.push_back(std::move(current));
            current = {};
        }
    } collector;
    Tokenizer tokenizer(delimiter, collector);
    tokenizer.feed(sample.text);
    if (sample.whole_file) tokenizer.finish();
    return std::move(collector.records);
}

/// The delimiters worth trying, the likeliest first.
std::string delimiters_to_try(std::string_view text, const ReadOptions& options) {
    if (options.delimiter) return {*options.delimiter};
    // Lines of "1,5" are two columns, unless the option or a header says that they are one. A semicolon that is not
    // there reads them as one.
    const bool may_be_one_column = options.decimal == ',' || text.find_first_of("\r\n") < text.find_first_of(kDigits);
    std::string delimiters = options.decimal == ',' ? ";\t|, " : ",\t;| ";
    std::erase_if(delimiters, [&](char delimiter) {
        return text.find(delimiter) == std::string_view::npos && (delimiter != ';' || !may_be_one_column);
    });
    return delimiters.empty() ? "," : delimiters;
}

/// How well a reading explains the text: first the digits that lie in numbers less those that do not, then how seldom
/// a record's width differs from the one before.
std::pair<Index, Index> merit(const Excerpt& excerpt) {
    Index digits = 0;
    Index changes = 0;
    Index width = 0;
    for (const Record& record : excerpt.records) {
        for (const std::string& cell : record.cells) {
            const Index count = std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; });
            digits += excerpt.is_number(cell) ? count : -count;
        }
        changes += std::exchange(width, record.width) != record.width ? 1 : 0;
    }
    return {digits, -changes};
}

Excerpt best_reading(const Sample& sample, const ReadOptions& options) {
    std::vector<Excerpt> readings;
    std::vector<std::pair<Index, Index>> merits;
    for (const char delimiter : delimiters_to_try(sample.text, options)) {
        Excerpt& reading =
            readings.emplace_back(Excerpt{delimiter, options.decimal.value_or('.'), split_records(sample, delimiter)});
        if (!options.decimal) {
            const auto with_points = merit(reading);
            reading.decimal = ',';
            if (merit(reading) <= with_points) reading.decimal = '.';
        }
        merits.push_back(merit(reading));
    }
    return std::move(readings[std::ranges::max_element(merits) - merits.begin()]);
}

/// 1,234 is a decimal in Germany and a thousand in England. One comma that cannot group digits settles it.
void refuse_ambiguous_commas(const InputFile& file, const Excerpt& excerpt) {
    std::optional<std::pair<std::string_view, Index>> doubtful;
    for (const Record& record : excerpt.records) {
        for (const std::string& cell : record.cells) {
            const std::size_t comma = cell.find(',');
            if (comma == std::string::npos || !excerpt.is_number(cell)) continue;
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

}  // namespace

Excerpt read_excerpt(InputFile& file, const ReadOptions& options) {
    refuse_other_formats(file);
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (file.peek(kByteOrderMark.size()) == kByteOrderMark) file.skip_peeked(kByteOrderMark.size());

    const Sample sample = take_sample(file);
    Excerpt excerpt = best_reading(sample, options);
    if (excerpt.records.empty())
        throw file.error("{}", sample.whole_file ? "the data is empty" : "a line is over 64 MB long");
    if (excerpt.decimal == ',' && !options.decimal) refuse_ambiguous_commas(file, excerpt);
    return excerpt;
}

}  // namespace lowdim::io
