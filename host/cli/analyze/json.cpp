#include "cli/analyze/output.hpp"
#include "cli/methods/method.hpp"
#include "report/text.hpp"

namespace lowdim::cli {

void print_as_json(const AnalysisRun& run) {
    const Analysis& analysis = run.analysis;
    Json result = run.job.to_json();
    result["optimizer"] = run.optimizer;
    const Dimension& dimension = analysis.dimension;
    result["dimension"] = {{"value", dimension.value},           {"range", dimension.range},
                           {"lost_share", dimension.lost_share}, {"spectrum", dimension.spectrum},
                           {"network", dimension.network},       {"clear", dimension.clear},
                           {"rule", name_of(dimension.rule)}};
    if (run.job.group->size() == 1) {
        result["dimension"]["manifold"] = dimension.manifold ? Json(*dimension.manifold) : Json();
        result["dimension"]["manifold_rows"] = dimension.manifold_rows;
        result["dimension"]["manifold_too_few_rows"] = dimension.manifold_too_few_rows;
        result["manifold_by_scale"] = Json::array();
        for (const auto& [rows, radius, estimate] : analysis.manifold_by_scale)
            result["manifold_by_scale"].push_back({{"rows", rows}, {"radius", radius}, {"dimension", estimate}});
    }
    result.update(run.job.screening_json());
    result["notes"] = explain(analysis, run.job.table.column_names).notes;
    result["command"] = run.command.empty() ? Json() : Json(run.command);
    result["noise_share"] = analysis.noise.share;
    result["noise_edge"] = analysis.noise.edge;
    result["eigenvalues_over_noise"] = analysis.noise.eigenvalues;
    for (std::size_t k = 0; const Index count : report::variance_counts(analysis, run.job.samples().dtype()))
        result["components_for_variance"][std::to_string(report::kVariancePercents.at(k++))] = count;
    result["eigenvalues"] = analysis.spectrum.eigenvalues;
    result["alignment"] = analysis.alignment;
    result.update(to_json(analysis.network.growth()));
    print_json(result);
}

}  // namespace lowdim::cli
