// What `fit` and `transform` can write of each row, besides its scores.
#pragma once

#include "cli/outputs.hpp"
#include "cli/row_output.hpp"

namespace lowdim::cli {

/// Adds the files to the `outputs`. A completed table needs the gaps, so it changes how the input is read.
void prepare_diagnostics(const Diagnostics& wanted, Input& input, Outputs& outputs);

/// Writes the job's rows as they now are.
void write_filled(const std::filesystem::path& path, const Job& job, RowOutputs& outputs);

/// `names` are those of the model's columns, after any steps. It returns what the JSON is to say of outliers.
Json write_diagnostics(const Diagnostics& wanted, const Model& model, const std::vector<std::string>& names, Job& job,
                       RowOutputs& outputs);

}  // namespace lowdim::cli
