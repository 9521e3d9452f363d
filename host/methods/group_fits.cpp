#include "lowdim/group_fits.hpp"

#include "lowdim/model_file.hpp"
#include "methods/checks.hpp"
#include "methods/dimension/analyze.hpp"
#include "methods/dimension/screen.hpp"
#include "methods/linear_map.hpp"
#include "methods/network/network.hpp"
#include "methods/pca/auto_count.hpp"
#include "methods/pca/cost.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {
namespace {

using methods::SharedRows;
using namespace methods::pca;

/// Rank 0 alone solves, since ranks on different devices could disagree on a count of components.
template <class Model>
Model from_first_rank(Group& group, const std::function<std::optional<Model>()>& fit) {
    std::optional<Model> model;
    group.together([&] {
        model = fit();
        const std::string bytes = group.broadcast(model ? to_bytes(*model) : "");
        if (!model) model = SavedModel::from_bytes(bytes).as<Model>();
    });
    return model.value();
}

/// On rank 0, if products in float32 are accurate enough.
std::optional<Pca> fit_in_float32(const SharedRows& all, const PcaOptions& options) {
    auto parts = all.measure(backend::Partition(all.rows()), backend::Order::pairs, options.progress);
    if (!all.is_first()) return std::nullopt;
    Problem problem(all.backend(), {std::move(parts.front()), {}, Dtype::f32}, Dtype::f32, options);
    const Solution solution = solve_exactly(problem, options);
    return solution.accurate ? std::optional(assemble(problem, solution, options)) : std::nullopt;
}

/// That of all the ranks' rows, on rank 0.
Scatter pooled_scatter(Group& group, const SharedRows& all, const ProgressCallback& progress) {
    if (!core_fits(all.backend(), all.columns())) throw OutOfMemory(core_too_large(all.columns()));
    const auto unpacked = [&](std::string_view bytes) {
        Scatter scatter = Scatter::from_bytes(bytes);
        scatter.dtype = all.dtype();
        return scatter;
    };
    Scatter own;
    if (all.share().rows() > 0) own.add(all.backend(), all.share(), progress);
    const std::string bytes = group.reduce(own.to_bytes(), [&](std::string& lower, std::string_view higher) {
        Scatter both = unpacked(lower);
        both.merge(all.backend(), unpacked(higher));
        lower = both.to_bytes();
    });
    return all.is_first() ? unpacked(bytes) : Scatter();
}

}  // namespace

void check_for_group(const PcaOptions& options) {
    methods::require(options.solver == PcaSolver::automatic || options.solver == PcaSolver::covariance, "solver",
                     name_of(options.solver), "auto or covariance among ranks, which share only moments");
    check(options);
}

void check_for_group(const NetworkOptions& options) {
    methods::require(options.optimizer == Optimizer::conjugate, "optimizer", "sgd",
                     "conjugate among ranks, which share only moments");
    check(options);
}

ZScale fit_zscale(Group& group, const Device& device, const Samples& share, const ZScaleOptions& options) {
    return from_first_rank<ZScale>(group, [&]() -> std::optional<ZScale> {
        const SharedRows all(device.backend(), share, &group);
        const auto parts = all.measure(backend::Partition(all.rows()), backend::Order::columns, options.progress);
        if (group.rank() > 0) return std::nullopt;
        return ZScale(std::make_shared<const methods::LinearMap>(methods::LinearMap::of(parts.front(), true)));
    });
}

Pca fit_pca(Group& group, const Device& device, const Samples& share, const PcaOptions& options) {
    return from_first_rank<Pca>(group, [&]() -> std::optional<Pca> {
        check_for_group(options);
        const SharedRows all(device.backend(), share, &group);
        check_count(options.keep, all.rows(), all.columns());
        if (std::holds_alternative<Auto>(options.keep)) {
            const AutoCount counted(all, options);
            const Pca pca = fit_pca(group, device, counted.rows.share(), counted.options);
            return group.rank() == 0 ? std::optional(counted.annotated(pca)) : std::nullopt;
        }
        if (all.dtype() == Dtype::f32 && !needs_rank(options)) {
            std::optional<Pca> pca = fit_in_float32(all, options);
            if (group.place(pca ? 1 : 0).total > 0) return pca;
        }
        Scatter scatter = pooled_scatter(group, all, options.progress);
        if (group.rank() > 0) return std::nullopt;
        Problem problem(device.backend(), std::move(scatter), Dtype::f64, options);
        return assemble(problem, solve_exactly(problem, options), options);
    });
}

Network fit_network(Group& group, const Device& device, const Samples& share, const NetworkOptions& options) {
    return from_first_rank<Network>(group, [&] {
        check_for_group(options);
        const auto [rows, data] =
            methods::screen(SharedRows(device.backend(), share, &group), options, methods::dependence_for(options));
        return data ? std::optional(methods::grow_network(*data, options)) : std::nullopt;
    });
}

std::optional<Analysis> analyze(Group& group, const Device& device, const Samples& share,
                                const AnalyzeOptions& options) {
    std::optional<Analysis> analysis;
    group.together([&] {
        check_for_group(options.network);
        const auto [rows, data] = methods::screen(SharedRows(device.backend(), share, &group), options.network);
        if (data) analysis = methods::analyze_moments(*data, methods::count_linear(*data), options.network);
    });
    return analysis;
}

}  // namespace lowdim
