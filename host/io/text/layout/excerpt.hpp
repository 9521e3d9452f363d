#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/text/tokenizer.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// The first lines of a text table: enough to work out its layout from.
struct Sample {
    /// Takes nothing but a byte-order mark off the file. The lines last until the file is next read.
    Sample(InputFile& file, const ReadOptions& options);

    std::string_view text;
    char line_end = '\n';
    bool whole_file = false;
};

using Records = std::span<const Record>;

/// A sample, cut into cells by one dialect.
struct Excerpt {
    Excerpt(const InputFile& file, const Sample& sample, const Dialect& cut_by);

    bool fits(const Record& record) const { return record.fits(width); }

    Dialect dialect;
    std::vector<Record> records;      ///< without the empty ones
    Index width = 0;                  ///< that of the records which hold the most numbers
    std::vector<const Record*> rows;  ///< those that fit and hold a number, less any comments above the others
    bool ends_in_quote = false;
};

Index numbers_in(const Record& record);

/// Throws unless a table with so many `rows` may have reached this `line`.
void check_idle_lines(const InputFile& file, Index line, Index rows);

}  // namespace lowdim::io
