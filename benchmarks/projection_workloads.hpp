#pragma once

#include "workloads.hpp"

namespace bench {

Workload gaussian_projection(Inputs& inputs);
Workload sparse_projection(Inputs& inputs);

}  // namespace bench
