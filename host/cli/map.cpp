#include "cli/diagnostics.hpp"
#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

/// Checks the outputs, and returns how the data is to be read.
Input prepare(const MapCommand& command) {
    if (!command.output && !command.diagnostics.any())
        throw InvalidArgument("there is nothing to write: give -o, --errors, --outliers, --row-shares or --filled");
    Input input = command.input;
    std::vector inputs = files_read_by(input);
    inputs.push_back(command.model);
    Outputs outputs(inputs);
    outputs.add_rows(command.output);
    prepare_diagnostics(command.diagnostics, input, outputs);
    return input;
}

/// Refuses what this model cannot give, and has gaps read as such if it was fitted with them.
void suit_to_model(const MapCommand& command, const Model& model, Input& input) {
    const Diagnostics& wanted = command.diagnostics;
    if (!model.has_inverse() && (command.inverse || wanted.errors))
        fail<InvalidArgument>("{} is of the kind {}, which has no way back from scores to data{}",
                              command.model.string(), model.kind(), command.inverse ? "" : ", and so no `errors`");
    if (wanted.outliers) pca_for("outliers", model);
    if (wanted.row_shares) pca_for("row_shares", model);
    const std::optional<Pca> pca = model.as<Pca>();
    if (!command.inverse && !input.read.missing && pca && pca->takes_gaps()) input.read.missing = Missing::fit;
    if (input.read.missing != Missing::fit || command.inverse) return;
    if (pca_for(wanted.filled ? "filled" : "missing=fit", model).steps().any())
        refuse("missing", "is fit, but the model's steps need whole rows");
}

/// The means of new rows would make a row's scores depend on its batch, so missing values take those of the fit.
std::vector<double> fill_values(const MapCommand& command, const SavedModel& saved) {
    if (!saved.fill_values().empty() || command.input.read.missing != Missing::mean) return saved.fill_values();
    const std::optional<LinearModel> model = saved.model().as<LinearModel>();
    const bool is_centred =
        !saved.model().as<TruncatedSvd>() && (!saved.model().as<ZScale>() || saved.as<ZScale>().centred());
    if (model && !model->mean().empty() && is_centred && !model->steps().any())
        return {model->mean().begin(), model->mean().end()};
    fail<InvalidArgument>("{} holds no means to fill with; give `missing` mean to its fit", command.model.string());
}

ExpectedColumns expected_columns(const MapCommand& command, const SavedModel& saved) {
    const Model& model = saved.model();
    if (!command.inverse) return {model.columns(), saved.column_names(), fill_values(command, saved)};
    if (command.input.read.missing == Missing::mean || command.input.read.missing == Missing::fit)
        throw InvalidArgument("a missing score cannot be filled; `missing` drop leaves its row out");
    return {.count = model.n_components(),
            .names = score_names(model, model.steps().names_after(saved.column_names())),
            .names_required = false};
}

}  // namespace

void run(const MapCommand& command, const Settings& settings) {
    Input input = prepare(command);
    double loading = 0;
    const SavedModel saved = timed(loading, [&] { return SavedModel(command.model); });
    const Model& model = saved.model();
    suit_to_model(command, model, input);
    if (command.inverse && !input.read.layer && input.files.front().extension() == ".h5ad" && !model.as<ZScale>())
        input.read.layer = "X_" + std::string(model.kind());
    input.read.expected = expected_columns(command, saved);
    Job job = Job::start(settings, input, [&](const Samples& samples) {
        const double density =
            static_cast<double>(samples.nonzeros() + 1) / static_cast<double>(samples.rows() * samples.columns() + 1);
        return density * model.operations(samples.rows(), command.inverse) +
               (command.diagnostics.any() ? model.operations(samples.rows(), true) : 0);
    });
    job.seconds.read += loading;
    if (job.missing == Missing::fit) job.fill_gaps(saved.as<Pca>().gap_model());
    if (const auto doubt = command.inverse ? std::nullopt : model.steps().doubt_about(job.device, job.samples()))
        job.warn({*doubt});

    const std::vector<std::string> names = model.steps().names_after(saved.column_names());
    RowOutputs outputs(job, settings);
    if (command.output && command.inverse) {
        outputs.write(*command.output, model.columns_after_steps(), job.samples().dtype(), names,
                      [&](const Samples& scores, Index, const ProgressCallback&) {
                          return model.inverse_transform(job.device, scores);
                      });
    } else if (command.output) {
        outputs.write_scores(model, names, *command.output);
    }
    const Json judged = write_diagnostics(command.diagnostics, model, names, job, outputs);
    outputs.commit();
    job.account(input);
    if (settings.json) {
        Json result = job.to_json();
        result["n_components"] = model.n_components();
        result.update(judged);
        print_json(result);
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
