// Columns may be named by numbers, and then only signs tell the header from a row.
#pragma once

#include "io/table/columns.hpp"
#include "io/text/number.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {

/// Whether `first` names the columns of `rows`. Throws if there is a sign of that, but no proof.
bool is_numeric_header(const InputFile& file, const Record& first, const std::vector<const Record*>& rows,
                       const Notation& notation);

}  // namespace lowdim::io
