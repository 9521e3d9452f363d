#pragma once

#include "workloads.hpp"

namespace bench {

Workload neighbors_of_images(Inputs& inputs);
Workload lle_of_roll(Inputs& inputs);
Workload lle_of_images(Inputs& inputs);

}  // namespace bench
