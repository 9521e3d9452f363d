#include "cli/analysis_output.hpp"
#include "cli/model_output.hpp"

namespace lowdim::cli {

void print_as_json(const AnalysisRun& run) {
    const Analysis& analysis = run.analysis;
    Json result = run.job.to_json();
    result["optimizer"] = run.optimizer;
    result["dimension"] = {{"spectrum", analysis.dimension.spectrum},
                           {"network", analysis.dimension.network},
                           {"clear", analysis.dimension.clear},
                           {"manifold", analysis.dimension.manifold ? Json(*analysis.dimension.manifold) : Json()},
                           {"manifold_rows", analysis.dimension.manifold_rows}};
    if (result.contains("ranks")) {
        result["dimension"].erase("manifold");
        result["dimension"].erase("manifold_rows");
    }
    for (const int percent : kVariancePercents) {
        result["components_for_variance"][std::to_string(percent)] = run.components_for(percent);
    }
    result["eigenvalues"] = analysis.spectrum.eigenvalues;
    result["alignment"] = analysis.alignment;
    result.update(to_json(analysis.network.growth()));
    print_json(result);
}

}  // namespace lowdim::cli
