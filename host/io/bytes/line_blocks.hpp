#pragma once

#include <algorithm>

#include "io/bytes/input_file.hpp"
#include "io/bytes/limits.hpp"

namespace lowdim::io {

/// What ends the lines of a text that starts so. Old Macs wrote a carriage return alone.
inline char line_end_in(std::string_view start) {
    return std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n') ? '\r' : '\n';
}

/// Cuts a file into blocks of whole lines, which threads can parse apart.
class LineBlocks {
public:
    LineBlocks(InputFile& file, std::size_t size, char line_end) : file_(file), size_(size), line_end_(line_end) {}

    /// Returns false at the end of the file.
    bool read(std::string& text) {
        text.resize(unfinished_.size() + size_);
        std::size_t held = unfinished_.copy(text.data(), unfinished_.size());
        unfinished_.clear();
        for (; held <= kLongestLine; text.resize((held += size_) + size_)) {
            const std::size_t count = file_.read(std::span(text).subspan(held));
            const std::size_t end = std::string_view(text).substr(held, count).rfind(line_end_);
            if (count == size_ && end == std::string::npos) continue;
            if (count == size_) unfinished_ = std::string_view(text).substr(held + end + 1);
            text.resize(held + count - unfinished_.size());
            return !text.empty();
        }
        throw file_.error("a line is over the limit of {} MB", kLongestLine >> 20);
    }

private:
    InputFile& file_;
    std::size_t size_;
    char line_end_;
    std::string unfinished_;  ///< the start of a line, left over from the last block
};

}  // namespace lowdim::io
