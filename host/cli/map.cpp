#include "cli/diagnostics.hpp"
#include "cli/methods/method.hpp"
#include "cli/saved_model_input.hpp"

namespace lowdim::cli {
namespace {

/// Checks the outputs, and returns how the data is to be read.
Input prepare(const MapCommand& command) {
    if (command.keep == 0) refuse("keep", "is 0, but must be at least 1");
    if (!command.output && !command.diagnostics.any())
        throw InvalidArgument("there is nothing to write: give -o, --errors, --outliers, --row-shares or --filled");
    Input input = command.input;
    std::vector inputs = files_read_by(input);
    inputs.push_back(command.model);
    Outputs outputs(inputs);
    outputs.add_scores(command.output, command.style);
    prepare_diagnostics(command.diagnostics, input, outputs);
    return input;
}

/// Refuses what this model cannot give.
void check_suits(const MapCommand& command, const Model& model, const Input& input) {
    const Diagnostics& wanted = command.diagnostics;
    if (!model.has_inverse() && (command.inverse || wanted.errors))
        fail<InvalidArgument>("{} is of the kind {}, which has no way back from scores to data{}",
                              command.model.string(), model.kind(), command.inverse ? "" : ", and so no `errors`");
    if (wanted.outliers) pca_for("outliers", model);
    if (wanted.row_shares) pca_for("row_shares", model);
    if (wanted.filled && input.read.missing == Missing::fit) pca_for("filled", model);
}

/// `Job::start` for files of a model's scores.
Job start_for_scores(const SavedModel& saved, const Model& model, Input input, const Settings& settings,
                     const std::function<double(const Samples&)>& operations) {
    if (input.read.missing == Missing::mean || input.read.missing == Missing::fit)
        throw InvalidArgument("a missing score cannot be filled; `missing` drop leaves its row out");
    if (!input.read.layer && input.files.front().extension() == ".h5ad" && !model.as<ZScale>())
        input.read.layer = "X_" + std::string(model.kind());
    input.read.expected = {.count = model.n_components(),
                           .names = score_names(model, model.steps().names_after(saved.column_names())),
                           .names_required = false};
    return Job::start(settings, input, operations);
}

}  // namespace

void run(const MapCommand& command, const Settings& settings) {
    const Input input = prepare(command);
    double loading = 0;
    const SavedModel saved = timed(loading, [&] { return SavedModel(command.model); });
    const Model model = command.keep ? saved.model().truncated(*command.keep) : saved.model();
    check_suits(command, model, input);
    const auto operations = [&](const Samples& samples) {
        const double density =
            static_cast<double>(samples.nonzeros() + 1) / static_cast<double>(samples.rows() * samples.columns() + 1);
        return density * model.operations(samples.rows(), command.inverse) +
               (command.diagnostics.any() ? model.operations(samples.rows(), true) : 0);
    };
    Job job = command.inverse ? start_for_scores(saved, model, input, settings, operations)
                              : start_for_model(saved, command.model, input, settings, operations);
    job.seconds.read += loading;

    const std::vector<std::string> names = model.steps().names_after(saved.column_names());
    RowOutputs outputs(job, settings);
    if (command.output && command.inverse) {
        outputs.write(*command.output, model.columns_after_steps(), job.samples().dtype(), names,
                      [&](const Samples& scores, Index, const ProgressCallback&) {
                          return model.inverse_transform(job.device, scores);
                      });
    } else if (command.output) {
        outputs.write_scores(model, names, *command.output, command.style);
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
