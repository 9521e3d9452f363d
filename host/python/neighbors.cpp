// The search for neighbours, and the measures of how many a reduction keeps.
#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

nb::tuple as_tuple(const NeighborScore& score) {
    return nb::make_tuple(score.recall.value, score.recall.error, score.trustworthiness.value,
                          score.trustworthiness.error, score.n_neighbors, score.sample, name_of(score.metric));
}

nb::tuple as_tuple(const SizeChoice& choice) {
    const auto plain = [](const SizeChoice::Size& size) {
        return PlainSize(size.components, size.recall.value, size.recall.error);
    };
    std::vector<PlainSize> tried;
    std::ranges::transform(choice.tried, std::back_inserter(tried), plain);
    return nb::make_tuple(
        PlainChoice(plain(choice.chosen), tried, choice.wanted, choice.n_neighbors, choice.held_out, choice.metric),
        choice.warnings);
}

void start_search(NeighborSearch* self, const Device& device, const In& data, Metric metric, Search search) {
    without_gil([&, points = samples_of(data, Dtype::f32)] {
        new (self) NeighborSearch(device, points, {.progress = check_signals, .metric = metric, .search = search});
    });
}

void bind_search(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<NeighborSearch>(module, "NeighborSearch")
        .def("__init__", start_search)
        .def("__getstate__",
             [](const NeighborSearch& search) {
                 const Samples points = search.points();
                 return nb::make_tuple(
                     nb::ndarray<nb::numpy, nb::ro>(
                         points.data(),
                         {static_cast<std::size_t>(points.rows()), static_cast<std::size_t>(points.columns())},
                         nb::find(search), {}, points.dtype() == Dtype::f32 ? nb::dtype<float>() : nb::dtype<double>()),
                     search.options().metric, search.options().search);
             })
        .def("__setstate__",
             [](NeighborSearch* self, const std::tuple<Dense, Metric, Search>& state) {
                 start_search(self, Device::cpu(), std::get<0>(state), std::get<1>(state), std::get<2>(state));
             })
        .def("operations", &NeighborSearch::operations)
        .def(
            "find",
            [](const NeighborSearch& search, const Device& device, const std::optional<In>& data, Index count) {
                const auto queries = data ? std::optional(samples_of(*data, Dtype::f32)) : std::nullopt;
                Neighbors found = without_gil([&] { return search.find(device, queries, count); });
                return nb::make_tuple(owned(std::move(found.distances)), owned(std::move(found.rows)), found.recall);
            },
            "device"_a, "queries"_a.none(), "count"_a);
}

}  // namespace

void bind_neighbors(nb::module_& module) {
    using namespace nb::literals;
    nb::enum_<Metric>(module, "Metric")
        .value("euclidean", Metric::euclidean)
        .value("cosine", Metric::cosine)
        .value("dot", Metric::dot);
    nb::enum_<Search>(module, "Search")
        .value("exact", Search::exact)
        .value("approximate", Search::approximate)
        .value("auto", Search::automatic);
    bind_search(module);

    nb::class_<ScoreOptions>(module, "ScoreOptions")
        .def("operations",
             [](const ScoreOptions& options, const In& data) { return score_operations(samples_of(data), options); })
        .def(
            "__init__",
            [](ScoreOptions* self, Index n_neighbors, std::optional<Metric> metric, std::optional<Index> sample,
               std::uint64_t seed) {
                new (self) ScoreOptions{n_neighbors, metric, sample, seed, check_signals};
            },
            "n_neighbors"_a, "metric"_a.none(), "sample"_a.none(), "seed"_a);
    module.def(
        "score_model", [](const Device& device, const In& data, const ScoreOptions& options, const Model& model) {
            return as_tuple(
                without_gil([&, rows = samples_of(data)] { return score_neighbors(device, model, rows, options); }));
        });
    module.def("score_array", [](const Device& device, const In& data, const ScoreOptions& options, const In& scores) {
        return as_tuple(without_gil([&, rows = samples_of(data), reduced = samples_of(scores)] {
            return score_neighbors(device, rows, reduced, options);
        }));
    });
    module.def(
        "choose_size",
        [](const Device& device, const In& data, std::variant<PcaOptions, SvdOptions> fit, double recall,
           const ScoreOptions& options, const Weights& weights) {
            if (auto* pca = std::get_if<PcaOptions>(&fit)) pca->weights = span_of(weights);
            return as_tuple(without_gil([&, rows = samples_of(data)] {
                return std::visit(
                    [&](auto own) {
                        own.progress = check_signals;
                        return choose_size(device, rows, own, recall, options);
                    },
                    fit);
            }));
        },
        "device"_a, "data"_a, "fit"_a, "recall"_a, "options"_a, "weights"_a.none());
}

}  // namespace lowdim::python
