#include "lowdim/zscale.hpp"

#include "methods/linear_model.hpp"

namespace lowdim {
namespace methods {
namespace {

struct ZScaleState final : LinearState {
    std::string_view kind() const override { return "zscale"; }
    Index n_components() const override { return columns(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, Direction /*direction*/) const override { return {}; }
    double operations_per_value(Direction /*direction*/) const override { return 0; }  // an upload would take longer
    void exchange(Archive& archive) override { standardization.exchange(archive); }
};

}  // namespace

template <>
struct StateOf<ZScale> {
    using Type = ZScaleState;
};
const Registration kZScale("zscale", blank<ZScaleState>);

}  // namespace methods

template std::optional<ZScale> Model::as() const;

ZScale fit_zscale(Group& group, const Device& device, const Samples& share, const ZScaleOptions& options) {
    using namespace methods;
    return fit_together<ZScale>(group, [&]() -> std::shared_ptr<ModelState> {
        const SharedRows rows(group, backend_of(device), share, options.progress);
        const auto parts = rows.measure(backend::Partition(rows.rows()), backend::Order::columns);
        if (!rows.is_first()) return nullptr;
        const auto state = std::make_shared<ZScaleState>();
        state->standardization = Standardization::of(parts.front(), true, state->screening);
        return state;
    });
}

ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options) {
    return fit_zscale(Group::alone(), device, samples, options);
}

}  // namespace lowdim
