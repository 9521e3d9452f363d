// How `fit` and `info` describe a model.
#pragma once

#include "cli/any_model.hpp"
#include "cli/json.hpp"

namespace lowdim::cli {

Json to_json(const Growth& growth);
Json to_json(const AnyModel& model);
Json to_json(const Distortion& distortion);
void print_model(const AnyModel& model);
void print_distortion(const Distortion& distortion, double eps);

}  // namespace lowdim::cli
