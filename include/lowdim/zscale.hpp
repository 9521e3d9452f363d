#pragma once

#include "lowdim/group.hpp"
#include "lowdim/model.hpp"

namespace lowdim {

/// z = (x − mean) / scale, column by column. A constant column scales to exactly 0.
class LOWDIM_API ZScale : public LinearModel {
public:
    bool centred() const;  ///< if not, its `mean` is 0, and a constant column stays as it is

    /// The scores of a model that is not `centred`, as sparse rows on the host. They are computed as they are read,
    /// from samples that must last as long.
    Samples transform_sparse(const Device& device, const Samples& data) const;

private:
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

struct ZScaleOptions {
    ProgressCallback progress{};
    bool center = true;                 ///< without it, zeros stay zeros
    std::span<const double> weights{};  ///< none, or one for each row: a whole number counts as so many copies
};

/// Fits in one sweep over the samples, of which there must be at least two.
LOWDIM_API ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options = {});
LOWDIM_API ZScale fit_zscale(Group& group, const Device& device, const Samples& share,
                             const ZScaleOptions& options = {});

}  // namespace lowdim
