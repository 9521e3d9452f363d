#pragma once

#include "lowdim/linear_model.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

/// z = (x − mean) / scale, column by column. A constant column scales to exactly 0.
class LOWDIM_API ZScale : public LinearModel {
public:
    using LinearModel::LinearModel;
};

struct ZScaleOptions {
    ProgressCallback progress{};
};

/// One sweep over the samples, of which there must be at least two.
LOWDIM_API ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options = {});

}  // namespace lowdim
