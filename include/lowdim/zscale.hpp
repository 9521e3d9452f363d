#pragma once

#include "lowdim/group.hpp"
#include "lowdim/model.hpp"

namespace lowdim {

/// z = (x − mean) / scale, column by column. A constant column scales to exactly 0.
class LOWDIM_API ZScale : public LinearModel {
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

struct ZScaleOptions {
    ProgressCallback progress{};
};

/// Fits in one sweep over the samples, of which there must be at least two.
LOWDIM_API ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options = {});
LOWDIM_API ZScale fit_zscale(Group& group, const Device& device, const Samples& share,
                             const ZScaleOptions& options = {});

}  // namespace lowdim
