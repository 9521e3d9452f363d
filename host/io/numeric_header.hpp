// Columns may be named by numbers, and then nothing but their pattern tells the header from a row.
#pragma once

#include "io/excerpt.hpp"

namespace lowdim::io {

/// pandas names columns 0, 1, 2 and so on when they have no names. A table of small integers may start that way too.
bool starts_with_column_numbers(const Excerpt& excerpt, Records records);

/// Refuses a first row that looks like years or wavelengths, and warns of one that only counts.
void doubt_first_row(const InputFile& file, const Excerpt& excerpt, Records data, std::vector<std::string>& warnings);

}  // namespace lowdim::io
