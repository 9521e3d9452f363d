// The steps that counts go through before a method sees them.
#include "python/bridge.hpp"

namespace lowdim::python {

void bind_steps(nb::module_& module) {
    using namespace nb::literals;
    using State = std::tuple<Index, std::optional<double>, bool, std::vector<Index>, std::vector<double>,
                             std::vector<std::string>>;
    nb::class_<Steps>(module, "Steps")
        .def_ro("kept", &Steps::kept)
        .def_ro("idf", &Steps::idf)
        .def_ro("warnings", &Steps::warnings)
        .def("apply",
             [](const Steps& steps, const Device& device, const In& data) {
                 return owned_arrays(
                     on_samples(data, [&](const Samples& rows) { return to_sparse(steps.apply(device, rows)); }));
             })
        .def("__getstate__",
             [](const Steps& steps) {
                 return State(steps.columns, steps.normalize, steps.log1p, steps.kept, steps.idf, steps.warnings);
             })
        .def("__setstate__", [](Steps& steps, const State& state) {
            const auto& [columns, normalize, log1p, kept, idf, warnings] = state;
            new (&steps) Steps{columns, normalize, log1p, kept, idf, warnings};
        });
    module.def(
        "fit_steps",
        [](const Device& device, const In& data, std::optional<double> normalize, bool log1p,
           std::optional<Index> top_variable, bool tfidf) {
            return on_samples(data, [&](const Samples& rows) {
                return fit_steps(device, rows, {normalize, log1p, top_variable, tfidf, check_signals});
            });
        },
        "device"_a, "data"_a, "normalize"_a.none(), "log1p"_a, "top_variable"_a.none(), "tfidf"_a);
}

}  // namespace lowdim::python
