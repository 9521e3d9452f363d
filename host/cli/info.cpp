#include "cli/console.hpp"
#include "cli/methods/method.hpp"
#include "cli/model_output.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {
void run(const InfoCommand& command, const Settings& settings) {
    Outputs outputs({command.model});
    outputs.add_matrix(command.matrices.components);
    outputs.add_matrix(command.matrices.loadings);
    const SavedModel saved(command.model);
    const Model& model = saved.model();
    const std::vector<std::string> names = model.steps().names_after(saved.column_names());
    ModelOutputs(command.matrices, model, names, settings).commit();
    std::vector<std::string> warnings = model.warnings();
    warnings.insert(warnings.begin(), model.steps().warnings.begin(), model.steps().warnings.end());
    for (std::string& warning : warnings) warning = with_flags(warning);

    if (settings.json) {
        Json result{{"format_version", saved.format_version()}, {"warnings", warnings}};
        result.update(to_json(model, model.steps()));
        if (!saved.column_names().empty()) result["column_names"] = saved.column_names();
        if (!saved.fill_values().empty()) result["fill_values"] = saved.fill_values();
        print_json(result);
        return;
    }
    fmt::print("{}: format version {}\n", command.model.string(), saved.format_version());
    print_model(model, model.steps(), names);
    for (const std::string& warning : warnings) fmt::print("\nThe fit warned: {}\n", warning);
}

}  // namespace lowdim::cli
