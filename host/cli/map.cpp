#include "cli/any_model.hpp"
#include "cli/device_choice.hpp"
#include "cli/outputs.hpp"
#include "cli/row_output.hpp"

namespace lowdim::cli {
namespace {

void check_outputs(const MapCommand& command) {
    if (!command.output && !command.errors) throw InvalidArgument("there is nothing to write: give -o, or --errors");
    std::vector inputs = command.input.files;
    inputs.push_back(command.model);
    Outputs outputs(inputs);
    outputs.add_rows(command.output);
    outputs.add_rows(command.errors);
}

/// The means of new rows would make a row's scores depend on its batch, so missing values take those of the fit.
std::vector<double> fill_values(const MapCommand& command, const SavedModel& saved) {
    if (!saved.fill_values().empty() || command.input.read.missing != Missing::mean) return saved.fill_values();
    if (!std::holds_alternative<Lle>(saved.model())) {
        const auto model = saved.as<LinearModel>();
        if (!model.mean().empty()) return {model.mean().begin(), model.mean().end()};
    }
    throw InvalidArgument(
        fmt::format("{} holds no means to fill with; give `missing` mean to its fit", command.model.string()));
}

ExpectedColumns expected_columns(const MapCommand& command, const SavedModel& saved) {
    const AnyModel& model = saved.model();
    if (!command.inverse) return {columns_of(model), saved.column_names(), fill_values(command, saved)};
    if (command.input.read.missing == Missing::mean)
        throw InvalidArgument("a missing score cannot be filled; `missing` drop leaves its row out");
    return {.count = components_of(model), .names = score_names(model, saved.column_names()), .names_required = false};
}

double operations(const MapCommand& command, const AnyModel& model, const Samples& samples) {
    if (const auto* lle = std::get_if<Lle>(&model)) return neighbor_operations(samples, lle->distinct_rows());
    const auto* projection = std::get_if<RandomProjection>(&model);
    const double density = projection != nullptr && !command.inverse && !command.errors ? projection->density() : 1;
    return map_operations(samples, command.inverse ? columns_of(model) : components_of(model), density);
}

}  // namespace

void run(const MapCommand& command, const Settings& settings) {
    check_outputs(command);
    double loading = 0;
    const SavedModel saved = timed(loading, [&] { return SavedModel(command.model); });
    const AnyModel& model = saved.model();
    if (std::holds_alternative<Lle>(model) && (command.inverse || command.errors)) {
        throw InvalidArgument(
            fmt::format("{} is a locally linear embedding, which has no way back from scores to data{}",
                        command.model.string(), command.inverse ? "" : ", and so no `errors`"));
    }
    Input input = command.input;
    input.read.expected = expected_columns(command, saved);
    Job job = Job::start(settings, input, [&](const Samples& samples) { return operations(command, model, samples); });
    job.seconds.read += loading;

    RowOutputs outputs(job, settings);
    if (command.output && command.inverse) {
        outputs.write(*command.output, columns_of(model), job.samples().dtype(), saved.column_names(),
                      [&](const auto& scores, Index, const ProgressCallback&) {
                          return saved.as<LinearModel>().inverse_transform(job.device, scores);
                      });
    } else if (command.output) {
        outputs.write_scores(model, saved.column_names(), *command.output);
    }
    if (command.errors) {
        outputs.write(
            *command.errors, 1, Dtype::f64, {"error"}, [&](const auto& block, Index, const ProgressCallback&) {
                Matrix<double> errors(block.rows, 1);
                std::ranges::copy(saved.as<LinearModel>().reconstruction_error(job.device, block), errors.data());
                return errors;
            });
    }
    outputs.commit();
    job.account(input);
    if (settings.json) {
        Json result = job.to_json();
        result["n_components"] = components_of(model);
        print_json(result);
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
