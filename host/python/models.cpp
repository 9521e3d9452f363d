// The fitted models, and their files.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

/// For each kind, what turns a `Model` of it into its own Python class.
std::vector<nb::object (*)(const Model&)> converters;

nb::object as_own_kind(const Model& model) {
    nb::object own = nb::none();
    for (std::size_t kind = 0; own.is_none(); ++kind) own = converters.at(kind)(model);
    return own;
}

/// A model pickles as its file.
template <class Kind>
auto bind_kind(nb::module_& module, const char* name) {
    converters.push_back([](const Model& model) { return nb::cast(model.as<Kind>()); });
    return nb::class_<Kind, Model>(module, name).def("__setstate__", [](Kind& model, const nb::bytes& bytes) {
        new (&model) Kind(SavedModel::from_bytes({bytes.c_str(), bytes.size()}).as<Kind>());
    });
}

/// One of the model's arrays, read-only. One that it lacks is empty.
auto array_of(const Model& model, std::string_view name) {
    using Array = nb::ndarray<nb::numpy, nb::ro>;
    for (const auto& [own, shape, values] : model.contents().arrays) {
        const std::vector<std::size_t> extents(shape.begin(), shape.end());
        if (own == name)
            return Array(values.data(), extents.size(), extents.data(), {}, nullptr,
                         values.dtype() == Dtype::f32 ? nb::dtype<float>() : nb::dtype<double>());
    }
    return Array(nullptr, {0}, {}, {}, nb::dtype<double>());
}

using Values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

MatrixView<const double> matrix_of(const Values& values) {
    const Index columns = values.ndim() > 0 ? values.shape_ptr()[values.ndim() - 1] : 1;
    return {values.data(), values.ndim() == 2 ? values.shape_ptr()[0] : 1, columns};
}

/// The model of these contents, with some arrays added or replaced.
nb::object model_with(ModelContents contents, const std::map<std::string, Values>& arrays) {
    for (const auto& [name, values] : arrays) {
        std::erase_if(contents.arrays, [&, &replaced = name](const auto& array) { return array.name == replaced; });
        contents.arrays.push_back({name, {values.shape_ptr(), values.shape_ptr() + values.ndim()}, matrix_of(values)});
    }
    return as_own_kind(Model::from(contents));
}

void bind_model(nb::module_& module) {
    nb::class_<Model>(module, "Model")
        .def_prop_ro("kind", &Model::kind)
        .def_prop_ro("columns", &Model::columns)
        .def_prop_ro("columns_after_steps", &Model::columns_after_steps)
        .def_prop_ro(
            "steps",
            [](const Model& model) { return model.steps().any() ? std::optional(model.steps()) : std::nullopt; })
        .def_prop_ro("outlier_rows", [](const Model& model) { return model.screening().outlier_rows; })
        .def_prop_ro("n_components", &Model::n_components)
        .def_prop_ro("warnings", &Model::warnings)
        .def("array", array_of, nb::rv_policy::reference_internal)
        .def("field", [](const Model& model, const std::string& name) { return model.contents().fields.at(name); })
        .def("truncated", [](const Model& model, Index keep) { return as_own_kind(model.truncated(keep)); })
        .def("after", [](const Model& model, const Steps& steps) { return as_own_kind(model.after(steps)); })
        .def("with_parts",
             [](const Model& model, const std::map<std::string, std::string>& fields,
                const std::map<std::string, Values>& arrays) {
                 ModelContents contents = model.contents();
                 for (const auto& [name, text] : fields) contents.fields[name] = text;
                 return model_with(contents, arrays);
             })
        .def("errors",
             [](const Model& model, const Device& device, const In& data) {
                 return owned(on_samples(data, [&](const Samples& rows) {
                     return model.as<LinearModel>().value().reconstruction_error(device, rows);
                 }));
             })
        .def("operations", &Model::operations)
        .def(
            "map",
            [](const Model& model, const Device& device, const In& from, const Out& to, bool inverse, Index first_row) {
                const Dtype scores = to.dtype() == nb::dtype<float>() ? Dtype::f32 : Dtype::f64;
                without_gil([&, in = samples_of(from, scores), out = view_of(to)] {
                    counting_from(first_row, [&] {
                        inverse ? model.inverse_transform(device, in, out)
                                : model.transform(device, in, out, check_signals);
                    });
                });
            })
        .def("serve", serve, nb::arg("rows"), nb::arg("out").none())
        .def("save",
             [](const Model& model, const std::filesystem::path& path, const std::vector<std::string>& names,
                const std::vector<double>& fill_values) {
                 save(model, path, {names, fill_values});
             })
        .def("__getstate__", [](const Model& model) {
            const std::string bytes = to_bytes(model);
            return nb::bytes(bytes.data(), bytes.size());
        });
}

/// Binds a member that computes a matrix on a device.
template <class Kind>
auto computed(Matrix<double> (Kind::*member)(const Device&) const) {
    return [member](const Kind& model, const Device& device) {
        return owned(without_gil([&] { return (model.*member)(device); }));
    };
}

void bind_pca(nb::module_& module) {
    bind_kind<Pca>(module, "Pca")
        .def_prop_ro("whitened", &Pca::whitened)
        .def_prop_ro("takes_gaps", &Pca::takes_gaps)
        .def_prop_ro("rotation", [](const Pca& pca) { return name_of(pca.rotation()); })
        .def("covariance", computed(&Pca::covariance))
        .def("precision", computed(&Pca::precision))
        .def("log_likelihood",
             [](const Pca& pca, const Device& device, const In& data) {
                 return owned(on_samples(data, [&](const Samples& rows) { return pca.log_likelihood(device, rows); }));
             })
        .def("fill",
             [](const Pca& pca, const Device& device, const In& data, const Out& to) {
                 on_samples(data, [&, out = view_of(to)](const Samples& rows) {
                     device.copy(pca.gap_model().fill(device, rows), out);
                 });
             })
        .def("column_shares",
             [](const Pca& pca) {
                 auto [loadings, correlations, contributions, cos2] = column_shares(pca);
                 return nb::make_tuple(owned(std::move(loadings)), owned(std::move(correlations)),
                                       owned(std::move(contributions)), owned(std::move(cos2)));
             })
        .def("row_shares",
             [](const Pca& pca, const Device& device, const In& data) {
                 RowShares shares =
                     on_samples(data, [&](const Samples& rows) { return row_shares(device, pca, rows); });
                 return nb::make_tuple(owned(std::move(shares.contributions)), owned(std::move(shares.cos2)));
             })
        .def("outliers",
             [](const Pca& pca, const Device& device, const In& data, double confidence, bool fitted) {
                 Outliers found = on_samples(data, [&](const Samples& rows) {
                     return find_outliers(device, pca, rows, {confidence, fitted});
                 });
                 return nb::make_tuple(owned(std::move(found.t2)), owned(std::move(found.q)), found.limits.t2,
                                       found.limits.q);
             })
        .def("outlier_causes", [](const Pca& pca, const Device& device, const In& data) {
            OutlierCauses causes =
                on_samples(data, [&](const Samples& rows) { return outlier_causes(device, pca, rows); });
            return nb::make_tuple(owned(std::move(causes.t2)), owned(std::move(causes.q)));
        });
}

}  // namespace

void bind_models(nb::module_& module) {
    bind_model(module);
    bind_kind<ZScale>(module, "ZScale")
        .def_prop_ro("centred", &ZScale::centred)
        .def("transform_sparse", [](const ZScale& model, const Device& device, const In& data) {
            return owned_arrays(without_gil(
                [&, samples = samples_of(data)] { return to_sparse(model.transform_sparse(device, samples)); }));
        });
    bind_kind<TruncatedSvd>(module, "TruncatedSvd");
    bind_kind<Network>(module, "Network");
    bind_kind<Lle>(module, "Lle")
        .def_prop_ro("search_recall", [](const Lle& lle) { return lle.search_recall(); })
        .def_prop_ro("variant", [](const Lle& lle) { return name_of(lle.variant()); });
    bind_kind<Umap>(module, "Umap").def_prop_ro("search_recall", [](const Umap& umap) { return umap.search_recall(); });
    bind_pca(module);
    bind_kind<RandomProjection>(module, "RandomProjection")
        .def("distortion",
             [](const RandomProjection& model, const Device& device, const In& data, Index pairs, std::uint64_t seed) {
                 const Distortion found = on_samples(data, [&](const Samples& rows) {
                     return model.distortion(device, rows, {pairs, seed});
                 });
                 return nb::make_tuple(found.pairs, found.median, found.worst, found.within_eps);
             })
        .def("components", computed(&RandomProjection::components))
        .def("sparse_components", [](const RandomProjection& model, const Device& device) {
            return owned_arrays(without_gil([&] { return model.sparse_components(device); }));
        });

    module.def("zscale_of", [](const std::map<std::string, Values>& arrays) {
        return model_with({{{"kind", "zscale"}}, {}}, arrays);
    });
    module.def(
        "linear_of",
        [](const Values& mean, const Values& scale, const Values& encoder, const Values& decoder,
           const std::optional<Steps>& steps) -> Model {
            return LinearModel::of({mean.data(), mean.size()}, {scale.data(), scale.size()}, matrix_of(encoder),
                                   matrix_of(decoder), steps.value_or(Steps()));
        },
        nb::arg("mean"), nb::arg("scale"), nb::arg("encoder"), nb::arg("decoder"), nb::arg("steps").none());
    module.def("load", [](const std::filesystem::path& path) {
        const SavedModel saved(path);
        return nb::make_tuple(as_own_kind(saved.model()), saved.column_names(), saved.fill_values());
    });
}

}  // namespace lowdim::python
