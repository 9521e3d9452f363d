#pragma once

#include "core/archive.hpp"
#include "lowdim/sparse/steps.hpp"
#include "methods/method.hpp"

namespace lowdim::methods {

/// `Steps::apply`. With no steps, it gives the samples as they are.
Samples after_steps(Backend& backend, const Steps& steps, const Samples& samples);

/// Lists the steps among a model's parts, if it has any. They leave it so many `columns`.
void exchange_steps(Archive& archive, Steps& steps, Index columns);

/// The columns of the highest dispersion among those of a like mean, rising. All that tie with the last are kept, and
/// none that is constant. The moments are those of values that are not logarithms.
std::vector<Index> most_variable(const backend::PartMoments& moments, Index count);

}  // namespace lowdim::methods
