#pragma once

#include "cli/commands.hpp"

namespace lowdim::cli {

/// Opens what --device names, or refuses with the reason. For `auto`, the job's size in floating-point operations
/// decides whether a GPU is worth starting.
Device open_device(const Settings& settings, double operations);

}  // namespace lowdim::cli
