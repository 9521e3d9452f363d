#include "io/text/tokenizer.hpp"

#include <algorithm>

#include "io/bytes/limits.hpp"
#include "io/text/layout/remarks.hpp"
#include "io/text/number.hpp"

namespace lowdim::io {

Tokenizer::Tokenizer(const InputFile& file, const Dialect& dialect, std::function<void(const Record&)> take)
    : file_(file), dialect_(dialect), take_(std::move(take)) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, dialect.delimiter);
    csv_set_blk_size(&parser_, 1 << 16);
}

void Tokenizer::feed(std::string_view text) {
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
        const std::size_t length = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
        feed_line(text.substr(0, length));
        text.remove_prefix(length);
    }
}

void Tokenizer::feed_line(std::string_view line) {
    if (!held_.empty()) {
        const std::string held = std::exchange(held_, {});
        parse(held, !has_bare_quote(held, line));
    }
    if (between_records_ && !dialect_.quotes && doubtful_quote(line)) {
        held_ = line;
    } else {
        parse(line, dialect_.quotes.value_or(true));
    }
}

bool Tokenizer::finish() {
    if (!held_.empty()) feed_line("");
    csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    const bool closed = csv_fini(&parser_, on_cell, on_line_end, this) == 0;
    if (failure_) std::rethrow_exception(failure_);
    return closed;
}

/// The line's cells, if every quote were text.
std::vector<std::string_view> Tokenizer::bare_cells(std::string_view line) const {
    const bool blanks = dialect_.delimiter == ' ';
    std::vector<std::string_view> cells;
    for (std::size_t start = 0; start <= line.size() && std::ssize(cells) <= kMostTextColumns;) {
        const std::size_t end =
            std::min(blanks ? line.find_first_of(" \t", start) : line.find(dialect_.delimiter, start), line.size());
        std::string_view cell = line.substr(start, end - start);
        cell = cell.substr(0, cell.find_last_not_of(" \t\r\n") + 1);
        cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
        if (!blanks || !cell.empty()) cells.push_back(cell);
        start = end + 1;
    }
    return cells;
}

/// The place among the bare cells of one that is a quote alone, or opens a quote that the line does not close.
std::optional<std::size_t> Tokenizer::doubtful_quote(std::string_view line) const {
    if (line.find('"') == std::string_view::npos) return std::nullopt;
    const std::vector<std::string_view> cells = bare_cells(line);
    std::optional<std::size_t> open;
    for (std::size_t j = 0; j < cells.size(); ++j) {
        std::string_view cell = cells[j];
        if (!open && cell == "\"") return j;
        if (!open && cell.starts_with('"')) {
            open = j;
            cell.remove_prefix(1);
        }
        const std::size_t last_quotes = cell.size() - (cell.find_last_not_of('"') + 1);
        if (last_quotes % 2 == 1) open.reset();
    }
    return open;
}

/// A doubtful quote is text if the line is then as wide as its neighbours. Where it ends the line, a cell with line
/// breaks could start there too, so the next line must be a row that leaves it open.
bool Tokenizer::has_bare_quote(std::string_view line, std::string_view next) const {
    const std::vector<std::string_view> own = bare_cells(line);
    const std::vector<std::string_view> below = bare_cells(next);
    const std::size_t place = doubtful_quote(line).value_or(0);
    const bool like_above = std::ssize(own) == cells_above_;
    const bool like_below = own.size() == below.size() && std::ranges::any_of(below, is_number);
    if (std::ranges::any_of(std::span(own).subspan(place + 1), is_number)) return like_above || like_below;
    const bool may_close = own[place] != "\"" && !doubtful_quote(next) && next.find('"') != std::string_view::npos;
    return (like_below && !may_close) || (like_above && next.empty()) || is_comment(line);
}

void Tokenizer::parse(std::string_view line, bool quotes) {
    std::string spaced;
    if (dialect_.delimiter == ' ') {
        spaced = line;
        std::ranges::replace(spaced, '\t', ' ');
        line = spaced;
    }
    if (line.empty()) return;
    record_bytes_ += line.size();
    if (record_bytes_ > kLongestLine)
        throw file_.error("line {} has a quote that is never closed, or a record over the limit of {} MB", line_,
                          kLongestLine >> 20);
    record_.quotes += std::ranges::count(line, '"');
    between_records_ = false;
    csv_set_quote(&parser_, quotes ? '"' : '\0');
    const std::size_t taken = csv_parse(&parser_, line.data(), line.size(), on_cell, on_line_end, this);
    if (failure_) std::rethrow_exception(failure_);
    if (taken < line.size()) throw std::bad_alloc();
}

void Tokenizer::add_cell(std::string_view text) {
    if (dialect_.delimiter == ' ' && text.empty()) return;
    if (std::ssize(record_.cells) == kMostTextColumns)
        throw file_.error("line {} is over the limit of {} columns", line_, kMostTextColumns);
    record_.cells.emplace_back(text);
    if (!text.empty()) record_.width = std::ssize(record_.cells);
}

void Tokenizer::end_line(int character) {
    const bool completes_crlf = character == '\n' && after_return_ && record_.cells.empty();
    after_return_ = character == '\r';
    between_records_ = character == dialect_.line_end;
    if (completes_crlf) return;
    record_.line = line_++;
    record_.stands_apart = std::exchange(after_gap_, record_.width == 0);
    if (record_.width > 0) cells_above_ = std::ssize(record_.cells);
    for (std::size_t j = 0; record_.quotes > 0 && j < record_.cells.size(); ++j)
        line_ += std::ranges::count(record_.cells[j], dialect_.line_end);
    if (!record_.cells.empty()) take_(record_);
    record_.cells.clear();
    record_.width = record_.quotes = 0;
    record_bytes_ = 0;
}

/// An exception may not pass through C, so the first one waits here until libcsv returns.
void Tokenizer::guarded(const auto& call) {
    if (failure_) return;
    try {
        call();
    } catch (...) {
        failure_ = std::current_exception();
    }
}

void Tokenizer::on_cell(void* text, std::size_t size, void* tokenizer) {
    auto& self = *static_cast<Tokenizer*>(tokenizer);
    self.guarded([&] { self.add_cell({static_cast<const char*>(text), size}); });
}

void Tokenizer::on_line_end(int character, void* tokenizer) {
    auto& self = *static_cast<Tokenizer*>(tokenizer);
    self.guarded([&] { self.end_line(character); });
}

}  // namespace lowdim::io
