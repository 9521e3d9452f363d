// The groups of options that commands share.
#pragma once

#include "cli/commands.hpp"
#include "cli/option_types.hpp"

namespace lowdim::cli {

template <class Target>
void add_dtype(CLI::App& app, Target& dtype, const std::string& help) {
    add_choice<Dtype>(app, "--dtype", dtype, help, {{"f32", Dtype::f32}, {"f64", Dtype::f64}});
}

void add_settings(CLI::App& app, Settings& settings);
void add_reading(CLI::App& app, Input& input);

void add_steps(CLI::App& app, StepOptions& steps);

/// The options of `add_reading` and `add_steps` that were given, each as --name=value or --name.
std::vector<std::string> reading_words(const CLI::App& app);

void add_report(CLI::App& app, ReportOptions& report);
/// Throws if one of these options, which would have no effect, was given.
void refuse_if_given(std::initializer_list<const CLI::Option*> options, const std::string& why);

}  // namespace lowdim::cli
