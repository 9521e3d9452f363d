#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define LOWDIM_API __attribute__((visibility("default")))

namespace lowdim::detail {
/// The library's one way to the private state of these classes.
struct Access;
}  // namespace lowdim::detail
