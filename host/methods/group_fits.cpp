#include "lowdim/group_fits.hpp"

#include "lowdim/model_file.hpp"
#include "methods/checks.hpp"
#include "methods/dimension/analyze.hpp"
#include "methods/dimension/screen.hpp"
#include "methods/linear_map.hpp"
#include "methods/network/network.hpp"
#include "methods/pca/auto_count.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {
namespace {

using methods::SharedRows;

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
    using namespace methods::pca;
    return from_first_rank<Pca>(group, [&]() -> std::optional<Pca> {
        check_for_group(options);
        const SharedRows all(device.backend(), share, &group);
        check_count(options.keep, all.rows(), all.columns());
        if (std::holds_alternative<Auto>(options.keep)) {
            const AutoCount counted(all, options);
            const Pca pca = fit_pca(group, device, counted.rows.share(), counted.options);
            return group.rank() == 0 ? std::optional(counted.annotated(pca)) : std::nullopt;
        }
        // If products in float32 lose a component that was asked for, the ranks sweep again in float64.
        for (Dtype precision = needs_rank(options) ? Dtype::f64 : all.dtype();; precision = Dtype::f64) {
            auto parts =
                all.measure(backend::Partition(all.rows()), backend::Order::pairs, options.progress, precision);
            std::optional<Pca> pca;
            if (group.rank() == 0) {
                Problem problem(device.backend(),
                                std::make_shared<const backend::PartMoments>(std::move(parts.front())), all.dtype(),
                                precision, options);
                const Solution solution = solve_exactly(problem, options);
                if (!solution.lost_from || precision == Dtype::f64 ||
                    std::holds_alternative<std::monostate>(options.keep))
                    pca = assemble(problem, solution, options);
            }
            if (group.place(pca ? 1 : 0).total > 0) return pca;
        }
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
