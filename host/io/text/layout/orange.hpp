// Orange's tables say which columns are features: by a line of types and a line of roles below the header, or by flags
// before each name, as in cD#species.
#pragma once

#include <span>

#include "io/table/columns.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {

bool is_orange_types(const Record& record);

/// The lines `below` a header that give its types and roles.
std::span<const Record> orange_lines(std::span<const Record> below);

/// Marks the columns that those lines, or the names, declare to be categories or to have a role.
void mark_declared_columns(std::span<const Record> lines, const std::vector<std::string>& names,
                           std::vector<ColumnKind>& kinds);

}  // namespace lowdim::io
