#include "lowdim/zscale.hpp"

#include <cfloat>

#include "core/sparse/rows.hpp"
#include "methods/linear_model.hpp"

namespace lowdim {
namespace methods {
namespace {

struct ZScaleState final : LinearState {
    std::string_view kind() const override { return "zscale"; }
    Index n_components() const override { return columns(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, Direction /*direction*/) const override { return {}; }
    double operations_per_value(Direction /*direction*/) const override { return 0; }  // an upload would take longer
    void map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                    const ProgressCallback& progress) const override {
        ModelState::map_sparse(backend, in, out, progress);  // NOLINT(bugprone-parent-virtual-call): it has no weights
    }
    void exchange(Archive& archive) override {
        standardization.exchange(archive);
        if (!archive.has("data_mean", !data_mean.empty())) return;
        archive.vector("data_mean", data_mean, columns());
        archive.require(largest_magnitude(standardization.mean) == 0, "it has a 'data_mean', and so must not centre");
    }

    std::vector<double> data_mean;  ///< set if it does not centre
};

}  // namespace

template <>
struct StateOf<ZScale> {
    using Type = ZScaleState;
};
const Registration kZScale("zscale", blank<ZScaleState>);

}  // namespace methods

template std::optional<ZScale> Model::as() const;

bool ZScale::centred() const { return methods::state_of<methods::ZScaleState>(*this).data_mean.empty(); }

Samples ZScale::transform_sparse(const Device& device, const Samples& data) const {
    if (centred()) throw InvalidArgument("centred rows are not sparse: fit without `center`, or use `transform`");
    Backend& backend = backend_of(device);
    check_reachable(backend, data);
    check_columns(data.columns(), columns());
    const Samples rows = as_sparse(on_host(backend, methods::after_steps(backend, steps(), data)));
    SparseFacts facts = facts_of(rows);
    facts.dtype = data.dtype();
    const double largest = facts.dtype == Dtype::f32 ? FLT_MAX : DBL_MAX;
    return rewritten(rows, facts, [model = *this, scale = scale(), largest](Index row, SparseRow& entries) {
        for (Index at = 0; at < entries.size(); ++at) {
            const SparseColumn j = entries.columns[at];
            if (!std::isfinite(entries.values[at])) throw RowError(row, "(counting from 1) is NaN or infinite", j);
            entries.values[at] /= scale[j];
            if (std::abs(entries.values[at]) > largest)
                throw RowError(row, "is so large for this model that its result overflows", j);
        }
    });
}

ZScale fit_zscale(Group& group, const Device& device, const Samples& share, const ZScaleOptions& options) {
    using namespace methods;
    return fit_together<ZScale>(group, [&]() -> std::shared_ptr<ModelState> {
        const SharedRows rows = SharedRows(group, backend_of(device), share, options.progress)
                                    .weighted(options.weights)
                                    .without_weightless();
        const auto parts = measure_parts(rows, backend::Partition(rows.rows()), backend::Order::columns).moments;
        if (!rows.is_first()) return nullptr;
        const auto state = std::make_shared<ZScaleState>();
        state->standardization = Standardization::of(parts.front(), true, state->screening);
        if (!options.center) {
            state->data_mean = std::exchange(state->standardization.mean, std::vector<double>(rows.columns()));
            state->standardization.mean_remainder = state->standardization.mean;
        }
        return state;
    });
}

ZScale fit_zscale(const Device& device, const Samples& samples, const ZScaleOptions& options) {
    return fit_zscale(Group::alone(), device, samples, options);
}

}  // namespace lowdim
