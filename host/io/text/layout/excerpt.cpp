#include "io/text/layout/excerpt.hpp"

#include <algorithm>
#include <map>

#include "io/bytes/limits.hpp"
#include "io/bytes/line_blocks.hpp"
#include "io/text/layout/remarks.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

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

Index missing_marks_in(const Record& record) {
    return std::ranges::count_if(record.cells,
                                 [](const std::string& cell) { return !cell.empty() && Notation().is_missing(cell); });
}

/// The width that fits the most values. A record fits any from its last cell with text to its last of all.
Index commonest_width(Records records, Index (*values_in)(const Record&)) {
    std::map<std::pair<Index, Index>, Index> numbers;
    for (const Record& record : records) numbers[{record.width, std::ssize(record.cells)}] += values_in(record);
    Index best = 0;
    Index most = 0;
    for (const auto& [candidate, own] : numbers) {
        Index fitting = 0;
        for (const auto& [range, count] : numbers)
            fitting += range.first <= candidate.first && candidate.first <= range.second ? count : 0;
        if (own > 0 && fitting > most) std::tie(best, most) = std::tie(candidate.first, fitting);
    }
    return best;
}

}  // namespace

Sample::Sample(InputFile& file, const ReadOptions& options) {
    constexpr Index kEnoughLines = 24;
    constexpr Index kEnoughLongLines = 4;
    constexpr std::size_t kLong = 1 << 20;
    start_text(file, options);
    for (std::size_t size = 1 << 16;; size *= 2) {
        text = file.peek(size);
        whole_file = text.size() < size;
        line_end = line_end_in(text);
        if (!whole_file) text = text.substr(0, text.rfind(line_end) + 1);

        Index lines = 0;
        Index rows = 0;  // as far as can be told without a delimiter
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view line = rest.substr(0, std::min(rest.find(line_end), rest.size() - 1) + 1);
            rest.remove_prefix(line.size());
            if (has_digit(line) && !is_comment(line)) ++rows;
            check_idle_lines(file, ++lines, rows);
        }
        if (size >= kLongestLine && lines == 0)
            throw file.error("line 1 is over the limit of {} MB", kLongestLine >> 20);
        const bool has_no_digits = rows == 0 && lines > kEnoughLines && size >= 16 * kLong;
        if (whole_file || rows >= (size < kLong ? kEnoughLines : kEnoughLongLines) || has_no_digits ||
            size > kLongestLine)
            return;
    }
}

Excerpt::Excerpt(const InputFile& file, const Sample& sample, const Dialect& cut_by) : dialect(cut_by) {
    Tokenizer tokenizer(file, dialect, [&](const Record& record) {
        if (record.width > 0) records.push_back(record);
    });
    tokenizer.feed(sample.text);
    ends_in_quote = !tokenizer.finish();

    const auto is_commented = [](const Record& record) { return is_comment(record.cells.front()); };
    const auto below = std::ranges::find_if_not(records, is_commented);
    const Records table = below == records.end() ? Records(records) : Records(below, records.end());
    const bool has_numbers = std::ranges::any_of(records, [](const Record& record) { return numbers_in(record) > 0; });
    const auto values_in = has_numbers ? numbers_in : missing_marks_in;
    width = commonest_width(table, values_in);
    for (const Record& record : table) {
        if (fits(record) && values_in(record) > 0) rows.push_back(&record);
    }
}

Index numbers_in(const Record& record) {
    return std::ranges::count_if(record.cells, [](const std::string& cell) { return is_number(cell); });
}

void check_idle_lines(const InputFile& file, Index line, Index rows) {
    if (line <= kMostIdleLines + (1 + kIdleLinesPerRow) * rows) return;
    throw file.error("only {} of the first {} lines are rows; the limit is {} other lines, and {} more for each row",
                     rows, line, kMostIdleLines, kIdleLinesPerRow);
}

}  // namespace lowdim::io
