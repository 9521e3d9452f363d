#pragma once

#include <csv.h>

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>

#include "io/input_file.hpp"
#include "io/limits.hpp"

namespace lowdim::io {

/// Cuts text into cells with libcsv. It calls `handler.cell(text)` for each, unquoted and trimmed, and then
/// `handler.end_record(line)` with the line that the record starts on. A delimiter of ' ' stands for any run of blanks.
template <class Handler>
class Tokenizer {
public:
    Tokenizer(const InputFile& file, char delimiter, Handler& handler)
        : file_(file), handler_(handler), blanks_(delimiter == ' ') {
        csv_init(&parser_, CSV_REPALL_NL);
        csv_set_delim(&parser_, delimiter);
        csv_set_blk_size(&parser_, 1 << 16);
    }
    ~Tokenizer() { csv_free(&parser_); }
    Tokenizer(const Tokenizer&) = delete;
    Tokenizer& operator=(const Tokenizer&) = delete;

    void feed(std::string_view text) {
        std::string spaced;
        if (blanks_) {
            spaced = text;
            std::ranges::replace(spaced, '\t', ' ');
            text = spaced;
        }
        seen_quote_ = seen_quote_ || text.find('"') != std::string_view::npos;
        const Index line_before = line_;
        between_records_ = false;
        const std::size_t taken = csv_parse(&parser_, text.data(), text.size(), on_cell, on_line_end, this);
        if (failure_) std::rethrow_exception(failure_);
        if (taken < text.size()) throw std::bad_alloc();
        unbroken_ = line_ == line_before ? unbroken_ + text.size() : 0;
        if (unbroken_ >= kLongestLine)
            throw file_.error("line {} is over the limit of {} MB{}", line_, kLongestLine >> 20,
                              seen_quote_ ? ", or has a quote that is never closed" : "");
    }

    /// Whether a line feed ended a record in the last feed. One that is fed a line at a time may then skip the next.
    bool between_records() const { return between_records_; }

    /// Returns its number.
    Index skip_line() { return line_++; }

    /// Ends a last line that has no line break.
    void finish() {
        csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
        quote_left_open_ = csv_fini(&parser_, on_cell, on_line_end, this) != 0;
        if (failure_) std::rethrow_exception(failure_);
    }

    /// After `finish`. Such a quote swallows every row below it.
    void refuse_open_quote() const {
        if (quote_left_open_) throw file_.error("line {} has a quote that is never closed", line_);
    }

private:
    /// An exception may not pass through C, so the first one waits here until libcsv returns.
    template <class Call>
    void guarded(const Call& call) {
        if (failure_) return;
        try {
            call();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    static void on_cell(void* text, std::size_t size, void* tokenizer) {
        auto& self = *static_cast<Tokenizer*>(tokenizer);
        if (self.blanks_ && size == 0) return;
        const std::string_view cell(static_cast<const char*>(text), size);
        if (self.seen_quote_) self.breaks_in_cells_ += std::ranges::count(cell, '\n');
        self.guarded([&] {
            if (++self.cells_ > kMostTextColumns)
                throw self.file_.error("line {} is over the limit of {} columns", self.line_, kMostTextColumns);
            self.handler_.cell(cell);
        });
    }

    static void on_line_end(int character, void* tokenizer) {
        auto& self = *static_cast<Tokenizer*>(tokenizer);
        const bool completes_crlf = character == '\n' && self.after_return_ && self.cells_ == 0;
        if (self.cells_ > 0) self.guarded([&] { self.handler_.end_record(self.line_); });
        if (!completes_crlf) self.line_ += 1 + std::exchange(self.breaks_in_cells_, 0);
        self.after_return_ = character == '\r';
        self.between_records_ = character == '\n';
        self.cells_ = 0;
    }

    csv_parser parser_{};
    const InputFile& file_;
    Handler& handler_;
    bool blanks_;
    bool seen_quote_ = false;
    bool quote_left_open_ = false;
    bool after_return_ = false;
    bool between_records_ = true;
    Index line_ = 1;
    Index cells_ = 0;  ///< in this record
    Index breaks_in_cells_ = 0;
    std::size_t unbroken_ = 0;  ///< the bytes of the feeds since the last that ended a line
    std::exception_ptr failure_;
};

}  // namespace lowdim::io
