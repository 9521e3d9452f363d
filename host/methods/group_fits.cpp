#include "lowdim/group_fits.hpp"

#include "lowdim/model_file.hpp"
#include "methods/checks.hpp"
#include "methods/linear_map.hpp"
#include "methods/moments.hpp"
#include "methods/network.hpp"
#include "methods/packed_moments.hpp"
#include "methods/pca/cost.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {
namespace {

/// The rows of all the ranks, as one of them sees them.
class SharedRows {
public:
    SharedRows(Group& group, const Device& device, const Samples& share)
        : group_(group), backend_(device.backend()), share_(share) {
        methods::check_reachable(backend_, share);
        place_ = group.place(share.rows());
        columns_ = std::ranges::max(group.gather(share.rows() > 0 ? share.columns() : 0));
        if (share.rows() > 0 && share.columns() != columns_) {
            throw DataError(
                fmt::format("this rank's rows have {} columns, but another's have {}", share.columns(), columns_));
        }
        if (group.place(share.dtype() == Dtype::f32 ? share.rows() : 0).total > 0) dtype_ = Dtype::f32;
        methods::check_shape(rows(), columns_);
    }

    Index rows() const { return place_.total; }
    Index columns() const { return columns_; }
    Dtype dtype() const { return dtype_; }  ///< the coarsest that any rank has

    /// Each part's moments over all the rows, on rank 0.
    std::vector<backend::PartMoments> measure(const backend::Partition& whole, backend::Order order,
                                              const ProgressCallback& progress, Dtype precision = Dtype::f32) const {
        if (order == backend::Order::pairs && !methods::pca::core_fits(backend_, columns_))
            throw OutOfMemory(methods::pca::core_too_large(columns_));
        const std::string own =
            methods::pack(share_.rows() == 0 ? std::vector<backend::PartMoments>(whole.parts())
                                             : methods::measure(backend_, share_, whole.from(place_.before), order,
                                                                progress, precision));
        return methods::unpack(group_.reduce(own, [](std::string& lower, std::string_view higher) {
            std::vector<backend::PartMoments> total = methods::unpack(lower);
            std::vector<backend::PartMoments> more = methods::unpack(higher);
            for (std::size_t part = 0; part < total.size(); ++part)
                methods::merge(total[part], std::move(more.at(part)));
            lower = methods::pack(total);
        }));
    }

    /// On rank 0.
    std::optional<methods::SplitData> split(const NetworkOptions& options) const {
        const backend::Partition whole(count_parts(rows(), options.split), options.seed);
        std::vector<backend::PartMoments> moments = measure(whole, backend::Order::pairs, options.progress);
        if (group_.rank() > 0) return std::nullopt;
        return std::optional<methods::SplitData>(std::in_place, backend_, whole, dtype_, std::move(moments));
    }

private:
    Group& group_;
    backend::Backend& backend_;
    Samples share_;
    Group::Place place_{};
    Index columns_ = 0;
    Dtype dtype_ = Dtype::f64;
};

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
        const SharedRows all(group, device, share);
        const auto parts = all.measure(backend::Partition(all.rows()), backend::Order::columns, options.progress);
        if (group.rank() > 0) return std::nullopt;
        return ZScale(std::make_shared<const methods::LinearMap>(methods::LinearMap::of(parts.front(), true)));
    });
}

Pca fit_pca(Group& group, const Device& device, const Samples& share, const PcaOptions& options) {
    using namespace methods::pca;
    return from_first_rank<Pca>(group, [&] {
        check_for_group(options);
        const SharedRows all(group, device, share);
        check_count(options.keep, all.rows(), all.columns());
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
        const auto data = SharedRows(group, device, share).split(options);
        return data ? std::optional(methods::grow_network(*data, options)) : std::nullopt;
    });
}

std::optional<Analysis> analyze(Group& group, const Device& device, const Samples& share,
                                const AnalyzeOptions& options) {
    std::optional<Analysis> analysis;
    group.together([&] {
        check_for_group(options.network);
        if (const auto data = SharedRows(group, device, share).split(options.network))
            analysis = methods::analyze_moments(*data, options.network);
    });
    return analysis;
}

}  // namespace lowdim
