#pragma once

#include <span>

#include "measure.hpp"

namespace bench {

/// The table grows a row at a time, since each takes seconds.
void print_heading(const Devices& devices, int repeats);
void print_row(const Result& result);

void print_json(const Devices& devices, int repeats, std::span<const Result> results);

}  // namespace bench
