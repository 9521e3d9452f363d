#pragma once

#include <csv.h>

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Cuts text into cells with libcsv. It calls `handler.cell(text)` for each, unquoted and trimmed, and then
/// `handler.end_record(line)` with the record's line number. A delimiter of ' ' stands for any run of blanks.
template <class Handler>
class Tokenizer {
public:
    Tokenizer(char delimiter, Handler& handler) : handler_(handler), blanks_(delimiter == ' ') {
        csv_init(&parser_, CSV_REPALL_NL);
        csv_set_delim(&parser_, delimiter);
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
        const std::size_t taken = csv_parse(&parser_, text.data(), text.size(), on_cell, on_line_end, this);
        if (failure_) std::rethrow_exception(failure_);
        if (taken < text.size()) throw std::bad_alloc();
    }

    /// Ends a last line that has no line break.
    void finish() {
        csv_fini(&parser_, on_cell, on_line_end, this);
        if (failure_) std::rethrow_exception(failure_);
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
        self.in_record_ = true;
        self.guarded([&] { self.handler_.cell({static_cast<const char*>(text), size}); });
    }

    static void on_line_end(int character, void* tokenizer) {
        auto& self = *static_cast<Tokenizer*>(tokenizer);
        const bool completes_crlf = character == '\n' && self.after_return_ && !self.in_record_;
        if (self.in_record_) self.guarded([&] { self.handler_.end_record(self.line_); });
        if (!completes_crlf) ++self.line_;
        self.after_return_ = character == '\r';
        self.in_record_ = false;
    }

    csv_parser parser_{};
    Handler& handler_;
    bool blanks_;
    bool in_record_ = false;
    bool after_return_ = false;
    Index line_ = 1;
    std::exception_ptr failure_;
};

}  // namespace lowdim::io
