// How `fit` and `info` describe a model.
#pragma once

#include <variant>

#include "cli/json.hpp"
#include "lowdim/lowdim.hpp"

namespace lowdim::cli {

using AnyModel = std::variant<ZScale, Pca, Network, RandomProjection>;

AnyModel model_in(const SavedModel& saved);

const LinearModel& as_linear(const AnyModel& model);
std::vector<std::string> warnings_of(const AnyModel& model);

Json to_json(const Growth& growth);
Json to_json(const AnyModel& model);
Json to_json(const Distortion& distortion);
void print_model(const AnyModel& model);
void print_distortion(const Distortion& distortion, double eps);

}  // namespace lowdim::cli
