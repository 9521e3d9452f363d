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

/// Leaves the file at the start of its text, in UTF-8.
void start_text(InputFile& file, const ReadOptions& options) {
    if (options.encoding) file.decode_from(*options.encoding);
    const std::string_view start = file.peek(4096);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        throw file.error("the file is UTF-16 text; set `encoding` to utf-16");
    if (start.find('\0') != std::string_view::npos) {
        throw file.error(
            "the file is not .npy, IDX or UTF-8 text; if it is other text, such as utf-16le, set `encoding`");
    }
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (start.starts_with(kByteOrderMark)) file.skip_peeked(kByteOrderMark.size());
}

Index count_breaks(std::string_view text) {
    return std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
}

/// Enough lines to judge by: a few will do if they are long.
Sample take_sample(InputFile& file) {
    constexpr std::size_t kLong = 1 << 20;
    for (std::size_t size = 1 << 16;; size *= 2) {
        const std::string_view text = file.peek(size);
        const Index breaks = count_breaks(text);
        if (text.size() < size || breaks >= 24 || (size >= kLong && count_breaks(text.substr(size / 4)) >= 2) ||
            size > kLongestLine)
            return {text, text.size() < size};
        if (size == kLongestLine && breaks == 0)
            throw file.error("line 1 is over the limit of {} MB", kLongestLine >> 20);
    }
}

std::vector<Record> split_records(const InputFile& file, const Sample& sample, char delimiter) {
    struct Collector {
        bool blanks;
        std::vector<Record> records{};
        Record current{};

        void cell(std::string_view text) {
            current.cells.emplace_back(text);
            if (!text.empty()) current.width = std::ssize(current.cells);
        }
        void end_record(Index line) {
            current.line = line;
            if (blanks && current.width > 1 && current.cells.front() == "#") {  // as numpy.savetxt starts a header
                current.cells.erase(current.cells.begin())->insert(0, "# ");
                --current.width;
            }
            if (current.width > 0) records.push_back(std::move(current));
            current = {};
        }
    } collector{delimiter == ' '};
    Tokenizer tokenizer(file, delimiter, collector);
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

/// How well a reading explains the text: first whether it finds a number, then the digits that lie in numbers less
/// those that do not, then how seldom a record's width differs from the one before.
std::tuple<bool, Index, Index> merit(const Excerpt& excerpt) {
    bool has_number = false;
    Index digits = 0;
    Index changes = 0;
    Index width = 0;
    for (const Record& record : excerpt.records) {
        for (const std::string& cell : record.cells) {
            const Index count = std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; });
            const bool is_number = excerpt.is_number(cell);
            has_number |= is_number;
            digits += is_number ? count : -count;
        }
        changes += std::exchange(width, record.width) != record.width ? 1 : 0;
    }
    return {has_number, digits, -changes};
}

/// Blanks find numbers inside text such as "1 Jan 2024,19,42". Then another delimiter makes a regular table, and they
/// leave it inside words.
bool outranks_blanks(const Excerpt& other, const Excerpt& blanks) {
    const auto most = [](const Excerpt& excerpt, const auto& holds) {
        return 2 * std::ranges::count_if(excerpt.records, holds) >= std::ssize(excerpt.records);
    };
    const auto is_regular = [&](const Record& record) {
        return record.cells.size() > 1 && record.cells.size() == other.records.back().cells.size() &&
               other.numbers_in(record) > 0;
    };
    const auto is_uncut = [&](const std::string& cell) {
        return !blanks.is_number(cell) && (other.delimiter == '\t' || cell.find(other.delimiter) != std::string::npos);
    };
    return !other.records.empty() && most(other, is_regular) &&
           most(blanks, [&](const Record& record) { return std::ranges::any_of(record.cells, is_uncut); });
}

Excerpt best_reading(const InputFile& file, const Sample& sample, const ReadOptions& options) {
    Excerpt best;
    std::optional<std::tuple<bool, Index, Index>> best_merit;
    for (const char delimiter : delimiters_to_try(sample.text, options)) {
        Excerpt reading{delimiter, options.decimal.value_or('.'), split_records(file, sample, delimiter),
                        sample.whole_file};
        if (!options.decimal) {
            const auto with_points = merit(reading);
            reading.decimal = ',';
            if (merit(reading) <= with_points) reading.decimal = '.';
        }
        if (delimiter == ' ' && outranks_blanks(best, reading)) continue;
        if (const auto own = merit(reading); !best_merit || own > *best_merit) {
            best_merit = own;
            best = std::move(reading);
        }
    }
    return best;
}

/// 1,234 is a decimal in Germany and a thousand in England, and one mark that cannot group digits settles it. A point
/// is doubted only between semicolons, and beside numbers that have none.
void refuse_ambiguous_marks(const InputFile& file, const Excerpt& excerpt) {
    const bool commas = excerpt.decimal == ',';
    if (!commas && excerpt.delimiter != ';') return;
    std::optional<std::pair<std::string_view, Index>> doubtful;
    bool has_whole = false;
    for (const Record& record : excerpt.records) {
        for (const std::string& cell : record.cells) {
            if (!excerpt.is_number(cell)) continue;
            const std::size_t mark = cell.find(excerpt.decimal);
            has_whole |= mark == std::string::npos;
            if (mark == std::string::npos) continue;
            const std::size_t start = cell.find_first_not_of("+-");
            if (cell.size() - mark != 4 || mark == start || mark - start > 3 || cell[start] == '0') return;
            if (!doubtful) doubtful = {cell, record.line};
        }
    }
    if (doubtful && (commas || has_whole)) {
        throw file.error(
            "line {}: the {} in '{}' could mark decimals or thousands; set `decimal` to '{}' for the "
            "first, or save the file without thousands separators",
            doubtful->second, commas ? "comma" : "point", doubtful->first, excerpt.decimal);
    }
}

}  // namespace

Excerpt read_excerpt(InputFile& file, const ReadOptions& options) {
    start_text(file, options);
    const Sample sample = take_sample(file);
    Excerpt excerpt = best_reading(file, sample, options);
    excerpt.ends_in_quote = std::ranges::count(sample.text, '"') % 2 == 1;
    if (excerpt.records.empty() && !excerpt.ends_in_quote)
        throw file.error("the data is empty{}", sample.whole_file ? "" : ": its first 64 KB hold no whole row");
    if (!options.decimal) refuse_ambiguous_marks(file, excerpt);
    return excerpt;
}

}  // namespace lowdim::io
