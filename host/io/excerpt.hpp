#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/number.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

struct Record {
    std::vector<std::string> cells{};
    Index line = 0;
    Index width = 0;  ///< the cells up to the last that is not empty
};

using Records = std::span<const Record>;

/// The first lines of a text table, cut into cells. Empty lines are left out.
struct Excerpt {
    char delimiter = ',';
    char decimal = '.';
    std::vector<Record> records{};
    bool whole_file = false;
    bool ends_in_quote = false;

    bool is_number(const std::string& cell) const { return parse_number(cell, decimal).has_value(); }
    Index numbers_in(const Record& record) const {
        return std::ranges::count_if(record.cells, [&](const std::string& cell) { return is_number(cell); });
    }
};

/// Works out the delimiter and the decimal mark, where `options` leaves them open. Nothing but a byte-order mark is
/// taken off the file.
Excerpt read_excerpt(InputFile& file, const ReadOptions& options);

}  // namespace lowdim::io
