#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/model_output.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {
namespace {

void write_components(const AnyModel& model, const std::filesystem::path& path, const Settings& settings) {
    if (const auto* pca = std::get_if<Pca>(&model)) return write_matrix(path, pca->components());
    if (const auto* network = std::get_if<Network>(&model)) return write_matrix(path, network->encoder());
    if (const auto* lle = std::get_if<Lle>(&model)) return write_matrix(path, lle->embedding());
    const auto* projection = std::get_if<RandomProjection>(&model);
    if (projection == nullptr)
        throw InvalidArgument("z-scaling has no `components`: `json` gives its means and scales");
    write_matrix(path, projection->components(open_device(settings, 0)));
}

}  // namespace

void run(const InfoCommand& command, const Settings& settings) {
    Outputs({command.model}).add_matrix(command.components);
    const SavedModel saved(command.model);
    const AnyModel& model = saved.model();
    if (command.components) {
        write_components(model, *command.components, settings);
        print_note(settings, "wrote the components to " + command.components->string());
    }
    std::vector<std::string> warnings = warnings_of(model);
    for (std::string& warning : warnings) warning = with_flags(warning);

    if (settings.json) {
        Json result{{"format_version", saved.format_version()}, {"warnings", warnings}};
        result.update(to_json(model));
        if (!saved.column_names().empty()) result["column_names"] = saved.column_names();
        if (!saved.fill_values().empty()) result["fill_values"] = saved.fill_values();
        print_json(result);
        return;
    }
    fmt::print("{}: format version {}\n", command.model.string(), saved.format_version());
    print_model(model);
    for (const std::string& warning : warnings) fmt::print("\nThe fit warned: {}\n", warning);
}

}  // namespace lowdim::cli
