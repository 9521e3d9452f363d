#pragma once

#include "cli/commands.hpp"

namespace lowdim::cli {

/// Opens what --device names, or refuses with the reason. For `auto`, the job's size in floating-point operations
/// decides whether a GPU is worth starting.
Device open_device(const Settings& settings, double operations);

/// Rough sizes of jobs.
double product_operations(const Samples& samples, Index other_side);
double map_operations(const Samples& samples, Index other_side, double density = 1);
double neighbor_operations(const Samples& queries, Index points);
double spectrum_operations(const Samples& samples);
double network_operations(const Samples& samples, Optimizer optimizer);

}  // namespace lowdim::cli
