#include "cli/any_model.hpp"
#include "cli/column_names.hpp"
#include "cli/device_choice.hpp"
#include "cli/job.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {
namespace {

void check_outputs(const MapCommand& command) {
    if (!command.output && !command.errors) throw InvalidArgument("there is nothing to write: give -o, or --errors");
    std::vector inputs = command.files;
    inputs.push_back(command.model);
    Outputs outputs(inputs);
    outputs.add_matrix(command.output);
    outputs.add_matrix(command.errors);
}

void check_columns(const MapCommand& command, const AnyModel& model, Index columns) {
    const Index expected = command.inverse ? components_of(model) : columns_of(model);
    if (columns == expected) return;
    const bool may_be_label = !command.inverse && columns > expected;
    throw DataError(fmt::format("the {} {} column{}, but {} takes {}{}", command.inverse ? "scores have" : "data has",
                                columns, columns == 1 ? "" : "s", command.model.string(), expected,
                                may_be_label ? "; repeat any `label` and `drop` that the fit was given" : ""));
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
    const Index written_columns = command.inverse ? columns_of(model) : components_of(model);
    Job job = Job::start(
        settings, [&] { return read_with_progress(command.files, command.read, settings); },
        [&](const Samples& samples) { return operations(command, model, samples); });
    job.seconds.read += loading;
    const Index rows = job.samples().rows();
    check_columns(command, model, job.samples().columns());
    if (!command.inverse) match_columns(saved.column_names(), job);

    if (command.output) {
        if (command.inverse) {
            job.write_mapped(*command.output, settings, [&](const auto& scores, const ProgressCallback&) {
                return saved.as<LinearModel>().inverse_transform(job.device, scores);
            });
        } else {
            job.write_scores(model, *command.output, settings);
        }
        print_note(settings, fmt::format("wrote {} × {} to {}", rows, written_columns, command.output->string()));
    }
    if (command.errors) {
        const std::vector errors = timed(job.seconds.transform, [&] {
            return saved.as<LinearModel>().reconstruction_error(job.device, job.samples());
        });
        timed(job.seconds.write, [&] {
            write_matrix(*command.errors, MatrixView<const double>{errors.data(), rows, 1});
        });
        print_note(settings, fmt::format("wrote {} errors to {}", rows, command.errors->string()));
    }
    if (settings.json) {
        Json result = job.to_json();
        result["n_components"] = components_of(model);
        print_json(result);
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
