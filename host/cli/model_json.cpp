#include "cli/model_output.hpp"

namespace lowdim::cli {
namespace {

Json own_json(const ZScale& model) { return {{"kind", "zscale"}, {"mean", model.mean()}, {"scale", model.scale()}}; }

Json own_json(const Pca& pca) {
    Json result{{"kind", "pca"},
                {"rows", pca.rows()},
                {"solver", name_of(pca.solver())},
                {"standardize", pca.standardized()},
                {"whiten", pca.whitened()},
                {"noise_variance", pca.noise_variance()}};
    if (const auto convergence = pca.convergence()) {
        result["residual"] = convergence->residual;
        result["sweeps"] = convergence->sweeps;
    }
    result["explained_variance"] = pca.explained_variance();
    result["explained_variance_ratio"] = pca.explained_variance_ratio();
    result["singular_values"] = pca.singular_values();
    return result;
}

Json own_json(const Network& network) {
    Json result{{"kind", "network"}};
    result.update(to_json(network.growth()));
    return result;
}

Json own_json(const RandomProjection& model) {
    Json result{{"kind", name_of(model.kind())},
                {"rows", model.rows()},
                {"seed", model.seed()},
                {"eps", model.eps()},
                {"standardize", model.standardized()}};
    if (model.kind() == ProjectionKind::sparse) result["density"] = model.density();
    return result;
}

Json own_json(const Lle& lle) {
    return {{"kind", "lle"},
            {"rows", lle.rows()},
            {"distinct_rows", lle.distinct_rows()},
            {"n_neighbors", lle.n_neighbors()},
            {"reg", lle.reg()},
            {"standardize", lle.standardized()},
            {"reconstruction_error", lle.reconstruction_error()},
            {"eigenvalues", lle.eigenvalues()},
            {"residual", lle.residual()}};
}

}  // namespace

Json to_json(const Growth& growth) {
    Json result{
        {"split",
         {{"training", growth.rows.training}, {"validation", growth.rows.validation}, {"test", growth.rows.test}}},
        {"stop", name_of(growth.stop)},
        {"epochs", Json::array()},
        {"converged", Json::array()},
        {"train_mse", growth.train_mse},
        {"validation_mse", growth.validation_mse}};
    if (!growth.test_mse.empty()) result["test_mse"] = growth.test_mse;
    if (!growth.held_out_mse.empty()) result["held_out_mse"] = growth.held_out_mse;
    for (const NodeTraining& node : growth.nodes) {
        result["epochs"].push_back(node.epochs);
        result["converged"].push_back(node.converged);
    }
    return result;
}

Json to_json(const AnyModel& model) {
    Json result{{"columns", columns_of(model)}, {"n_components", components_of(model)}};
    result.update(std::visit([](const auto& typed) { return own_json(typed); }, model));
    return result;
}

Json to_json(const Distortion& distortion) {
    const auto measured = [&](double value) { return distortion.pairs > 0 ? Json(value) : Json(); };
    return {{"pairs", distortion.pairs},
            {"median", measured(distortion.median)},
            {"worst", measured(distortion.worst)},
            {"within_eps", measured(distortion.within_eps)}};
}

}  // namespace lowdim::cli
