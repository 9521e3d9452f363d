// The checks that stand at the front of every method.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "backend/backend.hpp"
#include "lowdim/error.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::methods {

/// Unless `holds`, throws "`option` is VALUE, but must be ALLOWED".
template <class Value>
void require(bool holds, std::string_view option, const Value& value, std::string_view allowed) {
    if (!holds) throw InvalidArgument(fmt::format("`{}` is {}, but must be {}", option, value, allowed));
}

/// The view's shape makes sense, and the back end can reach its memory.
template <class T>
void check_view(backend::Backend& backend, MatrixView<T> view, std::string_view name) {
    if (view.rows < 0 || view.columns < 0 || view.stride < view.columns) {
        throw InvalidArgument(
            fmt::format("{} is {} × {} with a stride of {}, but no extent may be negative and the "
                        "stride must be at least the column count",
                        name, view.rows, view.columns, view.stride));
    }
    if (view.rows == 0 || view.columns == 0) return;
    if (view.data == nullptr) throw InvalidArgument(fmt::format("{} is a null pointer", name));
    backend.storage->check(view.data, view.memory);
}

/// The same for samples.
void check_reachable(backend::Backend& backend, const Samples& samples);

/// There is something to fit: a column, and two rows.
void check_shape(Index rows, Index columns);

/// Both of those.
void check_samples(backend::Backend& backend, const Samples& samples);

/// An input has the columns that its model takes.
void check_columns(Index columns, Index expected);

/// Sweeps the samples, and throws `DataError` with the row and column if one is not finite.
void check_finite(backend::Backend& backend, const Samples& samples);

/// Throws `OutOfMemory`, with the `remedy`, unless the host has this many bytes to spare for `what`.
void check_host_memory(double bytes, std::string_view what, std::string_view remedy);

/// Throws `Cancelled` if the callback asks for it.
void report(const ProgressCallback& callback, const Progress& progress);

}  // namespace lowdim::methods
