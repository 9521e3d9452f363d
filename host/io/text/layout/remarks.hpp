// The lines of a text table that are no rows: titles, comments and notes.
#pragma once

#include <span>
#include <string_view>

#include "io/table/columns.hpp"
#include "io/text/number.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {

/// Whether `text` starts with a mark that some format gives to its remarks. An id or a word may start so too.
bool is_marked(std::string_view text);

/// Whether `text` is marked in a way that ids are not: "# note", "##format" or "!Series_title".
bool is_comment(std::string_view text);

/// Whether `text` reads as a sentence or a caption, and not as a name.
bool is_prose(std::string_view text);

/// Whether a record that is no whole row of these columns is a remark. If not, it is a row with a fault.
bool is_remark(const Record& record, std::span<const ColumnKind> kinds, const Notation& notation);

}  // namespace lowdim::io
