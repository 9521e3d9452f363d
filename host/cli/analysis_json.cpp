#include "cli/analysis_output.hpp"
#include "cli/json.hpp"

namespace lowdim::cli {

void print_as_json(const AnalysisRun& run) {
    const Analysis& analysis = run.analysis;
    const Growth& growth = analysis.network.growth();
    constexpr std::array kStopReasons{"min_gain", "max_nodes", "exhausted"};

    Json result{
        {"rows", run.rows()},
        {"columns", analysis.network.columns()},
        {"dtype", run.dtype == Dtype::f32 ? "f32" : "f64"},
        {"device", run.device},
        {"split",
         {{"training", growth.rows.training}, {"validation", growth.rows.validation}, {"test", growth.rows.test}}},
        {"dimension",
         {{"spectrum", analysis.dimension.spectrum},
          {"network", analysis.dimension.network},
          {"clear", analysis.dimension.clear}}},
        {"components_for_variance", Json::object()},
        {"optimizer", run.optimizer},
        {"stop", kStopReasons.at(static_cast<std::size_t>(growth.stop))},
        {"warnings", run.warnings},
        {"seconds", {{"read", run.read_seconds}, {"fit", run.fit_seconds}, {"transform", 0.0}, {"write", 0.0}}},
        {"eigenvalues", analysis.spectrum.eigenvalues},
        {"train_mse", growth.train_mse},
        {"validation_mse", growth.validation_mse},
    };
    for (const int percent : kVariancePercents) {
        result["components_for_variance"][std::to_string(percent)] = run.components_for(percent);
    }
    if (!growth.test_mse.empty()) result["test_mse"] = growth.test_mse;
    result["alignment"] = analysis.alignment;
    result["epochs"] = Json::array();
    result["converged"] = Json::array();
    for (const NodeTraining& node : growth.nodes) {
        result["epochs"].push_back(node.epochs);
        result["converged"].push_back(node.converged);
    }
    print_json(result);
}

}  // namespace lowdim::cli
