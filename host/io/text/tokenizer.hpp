#pragma once

#include <csv.h>

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/input_file.hpp"

namespace lowdim::io {

/// How lines are cut into cells.
struct Dialect {
    /// A delimiter that no text has, for a table of one column.
    static constexpr char kNone = '\x1F';

    char delimiter = ',';  ///< ' ' stands for any run of blanks
    char line_end = '\n';
    std::optional<bool> quotes{};  ///< whether they enclose cells; if unset, all but those that stand bare do
};

/// A line's cells, unquoted and trimmed. It spans more lines only where a quoted cell does.
struct Record {
    std::vector<std::string> cells{};
    Index width = 0;  ///< the cells up to the last that is not empty
    Index line = 0;
    Index quotes = 0;           ///< that its text has
    bool stands_apart = false;  ///< whether an empty line, or one of empty cells, lies above it

    /// Whether it has a cell for each of so many columns, and nothing but empty ones beyond.
    bool fits(Index columns) const { return width <= columns && columns <= std::ssize(cells); }
};

/// Cuts lines into records with libcsv, and decides which quotes it should take for text.
class Tokenizer {
public:
    Tokenizer(const InputFile& file, const Dialect& dialect, std::function<void(const Record&)> take);
    ~Tokenizer() { csv_free(&parser_); }
    Tokenizer(const Tokenizer&) = delete;
    Tokenizer& operator=(const Tokenizer&) = delete;

    /// Takes whole lines with their ends, which only the file's last may lack.
    void feed(std::string_view text);

    /// Whether the caller may cut the next line itself, and `skip_lines` in place of `feed`.
    bool between_records() const { return between_records_ && held_.empty(); }

    /// Returns the number of the first of the lines, each of which has so many cells.
    Index skip_lines(Index count, Index cells) {
        cells_above_ = cells;
        after_gap_ = false;
        return std::exchange(line_, line_ + count);
    }

    /// The number of the line that the next record starts on.
    Index line() const { return line_; }

    /// Ends the text. Returns false if a quote is still open, which has swallowed every line below it.
    [[nodiscard]] bool finish();

private:
    void feed_line(std::string_view line);
    std::vector<std::string_view> bare_cells(std::string_view line) const;
    std::optional<std::size_t> doubtful_quote(std::string_view line) const;
    bool has_bare_quote(std::string_view line, std::string_view next) const;
    void parse(std::string_view line, bool quotes);
    void add_cell(std::string_view text);
    void end_line(int character);
    void guarded(const auto& call);

    static void on_cell(void* text, std::size_t size, void* tokenizer);
    static void on_line_end(int character, void* tokenizer);

    csv_parser parser_{};
    const InputFile& file_;
    Dialect dialect_;
    std::function<void(const Record&)> take_;
    Record record_;
    std::string held_;  ///< a line with a doubtful quote, until the next one shows what it is
    Index line_ = 1;
    Index cells_above_ = 0;
    std::size_t record_bytes_ = 0;
    bool after_gap_ = false;
    bool after_return_ = false;
    bool between_records_ = true;
    std::exception_ptr failure_;
};

}  // namespace lowdim::io
