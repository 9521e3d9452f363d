// The checks that stand at the front of every method. Those that need a device are in backend/samples.hpp.
#pragma once

#include "core/wording.hpp"
#include "lowdim/progress.hpp"

namespace lowdim {

/// Throws `DataError` unless there is something to fit: a column, and two rows.
void check_shape(Index rows, Index columns);

/// Throws `InvalidArgument` unless an input has the columns that its model takes.
void check_columns(Index columns, Index expected);

/// Throws `OutOfMemory`, with the `remedy`, unless the host has this many bytes to spare for `what`.
void check_host_memory(double bytes, std::string_view what, std::string_view remedy);

/// Throws `Cancelled` if the callback asks for it.
void report(const ProgressCallback& callback, const Progress& progress);

}  // namespace lowdim
