#include "cli/score.hpp"

#include "cli/saved_model_input.hpp"
#include "core/wording.hpp"

namespace lowdim::cli {

std::array<CLI::Option*, 3> add_scoring(CLI::App& app, ScoreOptions& options, const std::string& usual_metric) {
    return {
        add_named(app, "--metric", options.metric, fmt::format("By which rows are neighbours [{}]", usual_metric),
                  {Metric::euclidean, Metric::cosine, Metric::dot}),
        add_number<Index>(app, "--neighbors,--n-neighbors", options.n_neighbors, "The neighbours that are to be kept"),
        add_number<Index>(app, "--sample", options.sample,
                          "The rows whose neighbours are sought [2000, or 4000 for --recall]")};
}

Json to_json(const SizeChoice& choice) {
    Json sizes = Json::array();
    for (const auto& [components, recall] : choice.tried)
        sizes.push_back({{"n_components", components}, {"recall", recall.value}, {"recall_error", recall.error}});
    return {{"wanted", choice.wanted},
            {"recall", choice.chosen.recall.value},
            {"recall_error", choice.chosen.recall.error},
            {"metric", name_of(choice.metric)},
            {"n_neighbors", choice.n_neighbors},
            {"held_out", choice.held_out},
            {"sizes", sizes}};
}

void print_size_choice(const SizeChoice& choice) {
    fmt::print("\nRecall of the {} nearest by {}, for {} held-out rows\n{:>10}{:>9}\n", choice.n_neighbors,
               describe_metric(choice.metric), choice.held_out, "components", "recall");
    for (const auto& [components, recall] : choice.tried) {
        fmt::print("{:>10}{:>9.3f} ± {:.3f}{}\n", components, recall.value, recall.error,
                   components == choice.chosen.components
                       ? fmt::format("   kept: the fewest that reach {}", choice.wanted)
                       : "");
    }
}

void run(const ScoreCommand& command, const Settings& settings) {
    check(command.options);
    const SavedModel saved(command.model);
    const Model model = command.keep ? saved.model().truncated(*command.keep) : saved.model();
    Input input = command.input;
    input.read.missing = input.read.missing.value_or(Missing::error);
    if (input.read.missing == Missing::fit)
        refuse("missing", "is fit, but a row with gaps has no true neighbours: `missing=drop` scores the others");
    Job job = start_for_model(saved, command.model, input, settings, [&](const Samples& samples) {
        return model.operations(samples.rows()) + score_operations(samples, command.options);
    });
    double seconds = 0;
    const NeighborScore score = timed(seconds, [&] {
        ProgressBar bar(settings);
        return job.numbering_rows([&] {
            return score_neighbors(job.device, model, job.samples(), with_settings(command.options, settings, bar));
        });
    });
    if (const auto pca = model.as<Pca>(); pca && score.metric != Metric::euclidean && !score.standardized)
        job.warn({"PCA centres the rows, which changes their products: for this `metric`, the method is svd"});
    job.account(command.input);

    if (settings.json) {
        Json result = job.to_json();
        result["seconds"]["score"] = seconds;
        result.update({{"kind", model.kind()},
                       {"n_components", model.n_components()},
                       {"metric", name_of(score.metric)},
                       {"standardize", score.standardized},
                       {"n_neighbors", score.n_neighbors},
                       {"sample", score.sample},
                       {"recall", score.recall.value},
                       {"recall_error", score.recall.error},
                       {"trustworthiness", score.trustworthiness.value},
                       {"trustworthiness_error", score.trustworthiness.error}});
        print_json(result);
    } else {
        fmt::print("{}: read in {:.3f} s, scored in {:.3f} s on {}\n", job.describe_data(), job.seconds.read, seconds,
                   job.device.info().id);
        fmt::print("The {} nearest by {}, in {} and in {}, for {} rows\n\n", score.n_neighbors,
                   describe_metric(score.metric),
                   counted(model.columns_after_steps(), score.standardized ? "z-scaled column" : "column"),
                   counted(model.n_components(), "component"),
                   score.sample < job.rows ? fmt::format("a sample of {}", score.sample) : "all");
        for (const auto& [name, mean] : {std::pair("recall", score.recall), {"trustworthiness", score.trustworthiness}})
            fmt::print("{:>17}  {:.4f}{}\n", name, mean.value,
                       score.sample < job.rows ? fmt::format(" ± {:.4f}", mean.error) : "");
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
