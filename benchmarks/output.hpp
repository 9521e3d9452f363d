#pragma once

#include <span>
#include <string>

#include "measure.hpp"

namespace bench {

/// The table goes to stdout a row at a time.
void print_heading(const Machine& machine, int repeats);
void print_row(const Result& result, const Machine& machine, bool with_stages);

/// A line for each result, for a bug report.
std::string to_markdown(std::span<const Result> results);

/// docs/benchmarks.md has their fields.
std::string to_json(const Machine& machine, int repeats, std::span<const Result> results);
std::string to_csv(const Machine& machine, int repeats, std::span<const Result> results);

}  // namespace bench
