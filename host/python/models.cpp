// The fitted models, and their files.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/variant.h>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

template <class Model, class Values>
auto array_of(Values (Model::*getter)() const) {
    return [getter](const Model& model) { return borrowed((model.*getter)()); };
}

/// A model pickles as its file.
template <class Model, class... Base>
auto bind_model(nb::module_& module, const char* name) {
    return nb::class_<Model, Base...>(module, name)
        .def("__getstate__",
             [](const Model& model) {
                 const std::string bytes = to_bytes(model);
                 return nb::bytes(bytes.data(), bytes.size());
             })
        .def("__setstate__",
             [](Model& model, const nb::bytes& bytes) {
                 new (&model) Model(SavedModel::from_bytes({bytes.c_str(), bytes.size()}).as<Model>());
             })
        .def("save", [](const Model& model, const std::filesystem::path& path, const std::vector<std::string>& names,
                        const std::vector<double>& fill_values) {
            save(model, path, {names, fill_values});
        });
}

/// Binds `map(model, device, from, to)` for arrays of either precision.
template <class Model>
auto into_array(const auto& map) {
    return [map](const Model& model, const Device& device, const In& from, const Out& to) {
        with_view(from, [&]<Real T>(MatrixView<const T> view) {
            without_gil([&, out = view_of<T>(to)] { map(model, device, view, out); });
        });
    };
}

void bind_linear(nb::module_& module) {
    nb::class_<LinearModel>(module, "LinearModel")
        .def_prop_ro("columns", &LinearModel::columns)
        .def_prop_ro("n_components", &LinearModel::n_components)
        .def_prop_ro("mean", array_of(&LinearModel::mean))
        .def_prop_ro("scale", array_of(&LinearModel::scale))
        .def_prop_ro("deviation", array_of(&LinearModel::deviation))
        .def("transform", into_array<LinearModel>([](const auto& model, const Device& device, auto from, auto to) {
                 model.transform(device, from, to, check_signals);
             }))
        .def("inverse_transform", into_array<LinearModel>([](const auto& model, const Device& device, auto from,
                                                             auto to) { model.inverse_transform(device, from, to); }));
    bind_model<ZScale, LinearModel>(module, "ZScale").def_prop_ro("warnings", [](const ZScale& model) {
        return warnings_about(model.screening());
    });
}

void bind_pca(nb::module_& module) {
    bind_model<Pca, LinearModel>(module, "Pca")
        .def_prop_ro("components", array_of(&Pca::components))
        .def_prop_ro("explained_variance", array_of(&Pca::explained_variance))
        .def_prop_ro("explained_variance_ratio", array_of(&Pca::explained_variance_ratio))
        .def_prop_ro("singular_values", array_of(&Pca::singular_values))
        .def_prop_ro("noise_variance", &Pca::noise_variance)
        .def_prop_ro("rows", &Pca::rows)
        .def_prop_ro("standardized", &Pca::standardized)
        .def_prop_ro("whitened", &Pca::whitened)
        .def_prop_ro("warnings", &Pca::warnings)
        .def("covariance",
             [](const Pca& pca, const Device& device) {
                 return owned(without_gil([&] { return pca.covariance(device); }));
             })
        .def("precision",
             [](const Pca& pca, const Device& device) {
                 return owned(without_gil([&] { return pca.precision(device); }));
             })
        .def("log_likelihood", [](const Pca& pca, const Device& device, const In& data) {
            return owned(with_view(
                data, [&](auto view) { return without_gil([&] { return pca.log_likelihood(device, view); }); }));
        });
}

void bind_network(nb::module_& module) {
    const auto curve = [](std::vector<double> Growth::*mse) {
        return [mse](const Network& network) { return borrowed(network.growth().*mse); };
    };
    bind_model<Network, LinearModel>(module, "Network")
        .def_prop_ro("encoder", array_of(&Network::encoder))
        .def_prop_ro("decoder", array_of(&Network::decoder))
        .def_prop_ro("train_mse", curve(&Growth::train_mse))
        .def_prop_ro("validation_mse", curve(&Growth::validation_mse))
        .def_prop_ro("test_mse", curve(&Growth::test_mse))
        .def_prop_ro("held_out_mse", curve(&Growth::held_out_mse))
        .def_prop_ro("stop", [](const Network& network) { return name_of(network.growth().stop); })
        .def_prop_ro("warnings", [](const Network& network) { return network.growth().warnings; });
}

void bind_projection(nb::module_& module) {
    bind_model<RandomProjection, LinearModel>(module, "RandomProjection")
        .def_prop_ro("kind", [](const RandomProjection& model) { return name_of(model.kind()); })
        .def_prop_ro("seed", &RandomProjection::seed)
        .def_prop_ro("density", &RandomProjection::density)
        .def_prop_ro("eps", &RandomProjection::eps)
        .def_prop_ro("standardized", &RandomProjection::standardized)
        .def_prop_ro("warnings", &RandomProjection::warnings)
        .def("components",
             [](const RandomProjection& model, const Device& device) {
                 return owned(without_gil([&] { return model.components(device); }));
             })
        .def("sparse_components", [](const RandomProjection& model, const Device& device) {
            SparseMatrix matrix = without_gil([&] { return model.sparse_components(device); });
            return nb::make_tuple(owned(std::move(matrix.values)), owned(std::move(matrix.columns)),
                                  owned(std::move(matrix.row_starts)));
        });
}

void bind_lle(nb::module_& module) {
    bind_model<Lle>(module, "Lle")
        .def_prop_ro("columns", &Lle::columns)
        .def_prop_ro("n_components", &Lle::n_components)
        .def_prop_ro("n_neighbors", &Lle::n_neighbors)
        .def_prop_ro("reg", &Lle::reg)
        .def_prop_ro("standardized", &Lle::standardized)
        .def_prop_ro("embedding", array_of(&Lle::embedding))
        .def_prop_ro("reconstruction_error", &Lle::reconstruction_error)
        .def_prop_ro("warnings", &Lle::warnings)
        .def("transform", into_array<Lle>([](const Lle& model, const Device& device, auto from, auto to) {
                 device.copy(model.transform(device, from, check_signals), to);
             }));
}

}  // namespace

void bind_models(nb::module_& module) {
    bind_linear(module);
    bind_pca(module);
    bind_network(module);
    bind_projection(module);
    bind_lle(module);
    module.def("load", [](const std::filesystem::path& path) {
        const SavedModel saved(path);
        return nb::make_tuple(AnyModel(saved.model()), saved.column_names(), saved.fill_values());
    });
}

}  // namespace lowdim::python
