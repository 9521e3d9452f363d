// Text whose lines hold the entries of a sparse matrix.
#pragma once

#include <charconv>

#include "io/bytes/line_blocks.hpp"
#include "io/bytes/pipeline.hpp"
#include "io/sparse/entry_sorter.hpp"
#include "io/text/number.hpp"

namespace lowdim::io {

/// The words of a line, between blanks.
class Words {
public:
    explicit Words(std::string_view line) : rest_(line) {}

    /// Empty after the last.
    std::string_view next() {
        const auto is_blank = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; };
        const char* begin = std::ranges::find_if_not(rest_, is_blank);
        const char* end = std::find_if(begin, rest_.end(), is_blank);
        rest_ = {end, rest_.end()};
        return {begin, end};
    }

private:
    std::string_view rest_;
};

/// What is wrong with a line, whose number only the reader of its block knows.
struct LineFault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline std::optional<Index> whole_number(std::string_view word) {
    Index value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

/// NaN stands for a missing one.
inline double entry_value(std::string_view word) {
    if (word.empty()) throw LineFault("ends before its value");
    if (double value = 0; read_finite(word.begin(), word.end(), '.', value) == word.end()) return value;
    const Notation notation{'.', false};
    if (const std::optional<double> value = notation.number(word)) return *value;
    if (notation.is_missing(word)) return NAN;
    throw LineFault(fmt::format("has {}, which is not a number that float64 holds", in_quotes(word)));
}

inline std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Cuts the first line off the text.
inline std::string_view take_line(std::string_view& text, char line_end) {
    const std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// Calls `parse(line, parsed)` on the lines of several blocks at once, and `store(parsed, lines_so_far)` on the blocks
/// in their order. `lines` have been read already.
template <class Parsed>
void parse_lines(InputFile& file, Index lines, const Budget& budget, const auto& parse, const auto& store) {
    struct Block {
        std::string text;
        Parsed parsed;
        Index lines = 0;
        std::string fault;
    };
    constexpr std::size_t kBlockBytes = 1 << 18;
    constexpr int kMostThreads = 8;
    const char line_end = line_end_in(file.peek(kBlockBytes));
    LineBlocks blocks(file, kBlockBytes, line_end);
    std::atomic<Index> position = 0;
    run_pipeline<Block>(
        file.peek(kBlockBytes).size() < kBlockBytes ? 1 : std::min(budget.threads, kMostThreads),
        [&](Block& block) {
            position = file.position();
            return blocks.read(block.text);
        },
        [&](Block& block) {
            block.parsed.clear();
            block.lines = 0;
            try {
                for (std::string_view rest = block.text; !rest.empty(); ++block.lines)
                    parse(take_line(rest, line_end), block.parsed);
            } catch (const LineFault& fault) {
                block.fault = fault.what();
            }
        },
        [&](Block& block, int worker) {
            lines += block.lines;
            if (!block.fault.empty()) throw file.error("line {} {}", lines + 1, block.fault);
            store(block.parsed, lines);
            if (worker == 0) budget.report(position, file.size());
        });
}

/// Throws if so many lines hold so little that reading on would only take time.
inline void check_idle(const InputFile& file, Index lines, Index items) {
    if (lines > kMostIdleLines + (1 + kIdleLinesPerRow) * items)
        throw file.error("its first {} lines are nearly all blank or comments, which is over the limit", lines);
}

}  // namespace lowdim::io
