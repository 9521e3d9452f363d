// Which delimiter and which decimal mark a text table has.
#pragma once

#include "io/text/layout/excerpt.hpp"
#include "io/text/number.hpp"

namespace lowdim::io {

/// The sample, cut by the delimiter that makes a table of it. Throws if two would, and the file does not say which.
Excerpt cut_sample(const InputFile& file, const Sample& sample, const ReadOptions& options);

/// Throws if a number of the excerpt could have either decimal mark, and no other says which.
Notation find_notation(const InputFile& file, const Excerpt& excerpt, const ReadOptions& options);

}  // namespace lowdim::io
