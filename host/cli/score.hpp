// The options and the accounts of `score`, and of a size that is chosen by its recall.
#pragma once

#include "cli/job.hpp"
#include "cli/option_groups.hpp"

namespace lowdim::cli {

/// --metric, --neighbors and --sample.
std::array<CLI::Option*, 3> add_scoring(CLI::App& app, ScoreOptions& options, const std::string& usual_metric);

Json to_json(const SizeChoice& choice);
void print_size_choice(const SizeChoice& choice);

}  // namespace lowdim::cli
