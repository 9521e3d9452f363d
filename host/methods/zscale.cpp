#include "lowdim/zscale.hpp"

#include "methods/checks.hpp"
#include "methods/linear_map.hpp"
#include "methods/moments.hpp"

namespace lowdim {

ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options) {
    methods::check_samples(device.backend(), samples);
    const auto parts = methods::measure(device.backend(), samples, backend::Partition(samples.rows()),
                                        backend::Order::columns, options.progress);
    return ZScale(std::make_shared<const methods::LinearMap>(methods::LinearMap::of(parts.front(), true)));
}

}  // namespace lowdim
