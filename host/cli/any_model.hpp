#pragma once

#include <variant>

#include "lowdim/lowdim.hpp"

namespace lowdim::cli {

using AnyModel = std::variant<ZScale, Pca, Network, RandomProjection>;

AnyModel model_in(const SavedModel& saved);

const LinearModel& as_linear(const AnyModel& model);
std::vector<std::string> warnings_of(const AnyModel& model);

}  // namespace lowdim::cli
