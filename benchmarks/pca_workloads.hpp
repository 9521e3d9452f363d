#pragma once

#include "workloads.hpp"

namespace bench {

Workload pca_for_variance(Inputs& inputs);
Workload pca_by_svd(Inputs& inputs);
Workload pca_randomized(Inputs& inputs);
Workload pca_incremental(Inputs& inputs);
Workload pca_wide(Inputs& inputs);

}  // namespace bench
