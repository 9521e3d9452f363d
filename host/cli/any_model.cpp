#include "cli/any_model.hpp"

namespace lowdim::cli {

Index columns_of(const AnyModel& model) {
    return std::visit([](const auto& typed) { return typed.columns(); }, model);
}

Index components_of(const AnyModel& model) {
    return std::visit([](const auto& typed) { return typed.n_components(); }, model);
}

const Screening& screening_of(const AnyModel& model) {
    return std::visit([](const auto& typed) -> const Screening& { return typed.screening(); }, model);
}

std::vector<std::string> warnings_of(const AnyModel& model) {
    if (const auto* pca = std::get_if<Pca>(&model)) return pca->warnings();
    if (const auto* network = std::get_if<Network>(&model)) return network->growth().warnings;
    if (const auto* projection = std::get_if<RandomProjection>(&model)) return projection->warnings();
    if (const auto* lle = std::get_if<Lle>(&model)) return lle->warnings();
    return warnings_about(screening_of(model));
}

}  // namespace lowdim::cli
