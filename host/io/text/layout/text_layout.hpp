#pragma once

#include <string>
#include <vector>

#include "io/table/columns.hpp"
#include "io/text/number.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {

/// How a text table is laid out.
struct TextLayout {
    Dialect dialect;
    Notation notation;
    Index first_line = 1;   ///< of the data, after any title and header
    Index header_line = 0;  ///< if there is one
    Index columns = 0;
    std::vector<std::string> names{};
    std::vector<ColumnKind> kinds{};       ///< by each column's first cells
    Index lines_skipped = 0;               ///< above the data, besides the header
    std::optional<Index> promised_rows{};  ///< by a line that is taken for the table's size, and might be a short row
};

/// Works out from the file's first lines whatever `options` leaves open, by the rules of docs/files.md. It takes only a
/// byte-order mark off the file.
TextLayout find_layout(InputFile& file, const ReadOptions& options);

}  // namespace lowdim::io
