// The fits, and their options.
#include <nanobind/stl/array.h>
#include <nanobind/stl/variant.h>

#include <mutex>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

using namespace nb::literals;

/// Binds `fit(device, samples, options)`.
template <class Options, class Kind>
auto fit_of(Kind (*fit)(const Device&, const Samples&, const Options&)) {
    return [fit](const Device& device, const In& data, Options options) {
        options.progress = check_signals;
        return without_gil([&, samples = samples_of(data)] { return fit(device, samples, options); });
    };
}

/// `fit_operations` as a method of the options, since overloads would each consume a DLPack capsule.
template <class Options>
double operations_for(const Options& options, const In& data) {
    return fit_operations(samples_of(data), options);
}

/// A count, a share of the variance, "mle", "auto" or None.
using PythonKeep = std::optional<std::variant<Index, double, std::string>>;

Keep keep_of(const PythonKeep& keep) {
    if (!keep) return std::monostate();
    if (const auto* count = std::get_if<Index>(&*keep)) return *count;
    if (const auto* share = std::get_if<double>(&*keep)) return Variance{*share};
    return std::get<std::string>(*keep) == "auto" ? Keep(Auto{}) : Keep(Mle{});
}

void bind_options(nb::module_& module) {
    nb::enum_<PcaSolver>(module, "PcaSolver")
        .value("auto", PcaSolver::automatic)
        .value("covariance_eigh", PcaSolver::covariance)
        .value("full", PcaSolver::svd)
        .value("randomized", PcaSolver::randomized);
    nb::enum_<Optimizer>(module, "Optimizer").value("conjugate", Optimizer::conjugate).value("sgd", Optimizer::sgd);
    nb::enum_<LleVariant>(module, "LleVariant")
        .value("standard", LleVariant::standard)
        .value("modified", LleVariant::modified)
        .value("hessian", LleVariant::hessian)
        .value("ltsa", LleVariant::ltsa);
    nb::enum_<UmapInit>(module, "UmapInit").value("spectral", UmapInit::spectral).value("random", UmapInit::random);

    nb::class_<PcaOptions>(module, "PcaOptions")
        .def("operations", operations_for<PcaOptions>)
        .def(
            "__init__",
            [](PcaOptions* self, const PythonKeep& keep, bool standardize, bool whiten, PcaSolver solver,
               std::uint64_t seed, std::optional<double> tolerance, bool fits_gaps, std::optional<Index> min_cells,
               bool varimax, bool limits) {
                new (self) PcaOptions{.keep = keep_of(keep),
                                      .standardize = standardize,
                                      .whiten = whiten,
                                      .solver = solver,
                                      .seed = seed,
                                      .tolerance = tolerance,
                                      .progress = check_signals,
                                      .missing = fits_gaps ? Missing::fit : Missing::error,
                                      .min_cells = min_cells,
                                      .rotate = varimax ? Rotation::varimax : Rotation::none,
                                      .limits = limits};
            },
            "keep"_a.none(), "standardize"_a, "whiten"_a, "solver"_a = PcaSolver::automatic, "seed"_a = 0,
            "tolerance"_a = nb::none(), "fits_gaps"_a = false, "min_cells"_a = nb::none(), "varimax"_a = false,
            "limits"_a = false);
    nb::class_<SvdOptions>(module, "SvdOptions")
        .def("operations", operations_for<SvdOptions>)
        .def(nb::init<Index, PcaSolver, std::uint64_t, std::optional<double>>(), "keep"_a, "solver"_a, "seed"_a,
             "tolerance"_a.none());
    nb::class_<NetworkOptions>(module, "NetworkOptions")
        .def("operations", operations_for<NetworkOptions>)
        .def(
            "__init__",
            [](NetworkOptions* self, std::array<double, 3> split, std::uint64_t seed, Optimizer optimizer,
               std::optional<Index> max_nodes, std::optional<double> min_gain, Index max_epochs, double learning_rate,
               std::optional<Index> batch_size) {
                new (self) NetworkOptions{{split[0], split[1], split[2]},
                                          seed,
                                          optimizer,
                                          max_nodes,
                                          min_gain,
                                          max_epochs,
                                          learning_rate,
                                          batch_size,
                                          check_signals};
            },
            "split"_a, "seed"_a, "optimizer"_a, "max_nodes"_a.none(), "min_gain"_a.none(), "max_epochs"_a,
            "learning_rate"_a, "batch_size"_a.none());
    nb::class_<ProjectionOptions>(module, "ProjectionOptions")
        .def(nb::init<std::optional<Index>, double, std::optional<double>, bool, std::uint64_t>(), "keep"_a.none(),
             "eps"_a, "density"_a.none(), "standardize"_a, "seed"_a);
    nb::class_<LleOptions>(module, "LleOptions")
        .def("operations", operations_for<LleOptions>)
        .def(nb::init<Index, Index, double, bool, bool, std::uint64_t>(), "n_neighbors"_a, "keep"_a, "reg"_a,
             "standardize"_a, "allow_disconnected"_a, "seed"_a)
        .def_rw("variant", &LleOptions::variant)
        .def_rw("search", &LleOptions::search);
    nb::class_<UmapOptions>(module, "UmapOptions")
        .def("operations", operations_for<UmapOptions>)
        .def(nb::init<Index, Index, Metric, double, double, std::optional<Index>, double, double, Index, UmapInit, bool,
                      Search, std::uint64_t>(),
             "n_neighbors"_a, "keep"_a, "metric"_a, "min_dist"_a, "spread"_a, "n_epochs"_a.none(), "learning_rate"_a,
             "repulsion_strength"_a, "negative_sample_rate"_a, "init"_a, "standardize"_a, "search"_a, "seed"_a);
}

/// An `IncrementalPca` that threads may share, and that solves only when its model is asked for.
class Accumulator {
public:
    Accumulator(const Device& device, const PcaOptions& options) : sums_(device, options) {}

    auto locked(const auto& work) {
        return without_gil([&] {
            const std::scoped_lock lock(mutex_);
            return work(sums_, model_);
        });
    }

private:
    std::mutex mutex_;
    IncrementalPca sums_;
    std::optional<Pca> model_;
};

void bind_accumulator(nb::module_& module) {
    using Solved = std::optional<Pca>;
    nb::class_<Accumulator>(module, "Accumulator")
        .def(nb::init<const Device&, const PcaOptions&>())
        .def("add",
             [](Accumulator& self, const In& batch, Index first_row) {
                 self.locked([&, samples = samples_of(batch)](IncrementalPca& sums, Solved& model) {
                     counting_from(first_row, [&] { sums.partial_fit(samples); });
                     model.reset();
                 });
             })
        .def("merge_bytes",
             [](Accumulator& self, const nb::bytes& bytes) {
                 self.locked(
                     [view = std::string_view(bytes.c_str(), bytes.size())](IncrementalPca& sums, Solved& model) {
                         sums.merge_bytes(view);
                         model.reset();
                     });
             })
        .def("to_bytes",
             [](Accumulator& self) {
                 const std::string bytes = self.locked([](IncrementalPca& sums, Solved&) { return sums.to_bytes(); });
                 return nb::bytes(bytes.data(), bytes.size());
             })
        .def("rows",
             [](Accumulator& self) { return self.locked([](IncrementalPca& sums, Solved&) { return sums.rows(); }); })
        .def("is_solved",
             [](Accumulator& self) {
                 return self.locked([](IncrementalPca&, Solved& model) { return model.has_value(); });
             })
        .def("model", [](Accumulator& self) {
            return self.locked(
                [](IncrementalPca& sums, Solved& model) { return model ? *model : model.emplace(sums.fit()); });
        });
}

}  // namespace

void bind_fits(nb::module_& module) {
    bind_options(module);
    bind_accumulator(module);
    module.def(
        "fit_zscale",
        [](const Device& device, const In& data, const Weights& weights) {
            return fit_of<ZScaleOptions>(fit_zscale)(device, data, {.weights = span_of(weights)});
        },
        "device"_a, "data"_a, "weights"_a.none());
    module.def(
        "fit_pca",
        [](const Device& device, const In& data, PcaOptions options, const Weights& weights) {
            options.weights = span_of(weights);
            return fit_of<PcaOptions>(fit_pca)(device, data, options);
        },
        "device"_a, "data"_a, "options"_a, "weights"_a.none());
    module.def("fit_svd", fit_of<SvdOptions>(fit_svd));
    module.def("fit_network", fit_of<NetworkOptions>(fit_network));
    module.def("fit_gaussian", fit_of<ProjectionOptions>(fit_gaussian));
    module.def("fit_sparse", fit_of<ProjectionOptions>(fit_sparse));
    module.def("fit_hadamard", fit_of<ProjectionOptions>(fit_hadamard));
    module.def("fit_lle", fit_of<LleOptions>(fit_lle));
    module.def("fit_umap", fit_of<UmapOptions>(fit_umap));
    module.def("johnson_lindenstrauss_min_dim", johnson_lindenstrauss_min_dim);
}

}  // namespace lowdim::python
