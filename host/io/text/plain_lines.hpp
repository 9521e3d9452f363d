// The quick way through a table. A line is plain if it is one whole row with nothing to object to, and then it can be
// parsed by any thread, with no regard to the lines before it. Every other line is left to the tokenizer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/columns.hpp"
#include "io/text/layout/text_layout.hpp"

namespace lowdim::io {

struct ParsedText {
    struct Line {
        std::string_view text;  ///< with its end, which only the last may lack
        bool plain;
    };

    std::string text;
    std::vector<Line> lines;
    std::vector<double> values;             ///< each plain line's features
    std::vector<std::string_view> carried;  ///< and its carried cells
};

/// Plain lines that follow each other, and their cells.
struct PlainRun {
    Index first_line;  ///< its number
    std::span<const ParsedText::Line> lines;
    MatrixView<const double> values;
    MatrixView<const std::string_view> carried;
};

/// Sets the other members from `parsed.text`, which it pads.
void parse_plain_lines(const TextLayout& layout, const Places& places, ParsedText& parsed);

}  // namespace lowdim::io
