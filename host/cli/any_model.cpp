#include "cli/any_model.hpp"

namespace lowdim::cli {

AnyModel model_in(const SavedModel& saved) {
    if (saved.kind() == "zscale") return saved.as<ZScale>();
    if (saved.kind() == "pca") return saved.as<Pca>();
    if (saved.kind() == "network") return saved.as<Network>();
    return saved.as<RandomProjection>();
}

const LinearModel& as_linear(const AnyModel& model) {
    return *std::visit([](const LinearModel& linear) { return &linear; }, model);
}

std::vector<std::string> warnings_of(const AnyModel& model) {
    if (const auto* pca = std::get_if<Pca>(&model)) return pca->warnings();
    if (const auto* network = std::get_if<Network>(&model)) return network->growth().warnings;
    if (const auto* projection = std::get_if<RandomProjection>(&model)) return projection->warnings();
    return {};
}

}  // namespace lowdim::cli
