#include "cli/console.hpp"
#include "cli/model_output.hpp"

namespace lowdim::cli {
namespace {

AnyModel model_in(const SavedModel& saved) {
    if (saved.kind() == "pca") return saved.as<Pca>();
    if (saved.kind() == "network") return saved.as<Network>();
    return saved.as<ZScale>();
}

}  // namespace

void run(const InfoCommand& command, const Settings& settings) {
    const SavedModel saved(command.model);
    const AnyModel model = model_in(saved);
    std::vector<std::string> warnings = warnings_of(model);
    for (std::string& warning : warnings) warning = with_flags(warning);

    if (settings.json) {
        Json result{{"format_version", saved.format_version()}, {"warnings", warnings}};
        result.update(to_json(model));
        print_json(result);
        return;
    }
    fmt::print("{}: format version {}\n", command.model.string(), saved.format_version());
    print_model(model);
    for (const std::string& warning : warnings) fmt::print("\nThe fit warned: {}\n", warning);
}

}  // namespace lowdim::cli
