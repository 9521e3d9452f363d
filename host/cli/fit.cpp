
#include "cli/methods/method.hpp"
#include "cli/outputs.hpp"
#include "cli/report_output.hpp"
#include "cli/row_output.hpp"

namespace lowdim::cli {
namespace {

void write_training_scores(const Model& model, const Job& job, const std::filesystem::path& path, RowOutputs& outputs) {
    if (!method_of(model)->holds_scores()) return outputs.write_scores(model, job.table.column_names, path);
    const Samples held = method_of(model)->training_scores(model);
    outputs.write(
        path, model.n_components(), job.samples().dtype(), score_names(model, {}),
        [&](const Samples& block, Index first, const ProgressCallback&) {
            AnyMatrix scores = block.dtype() == Dtype::f32
                                   ? AnyMatrix(Matrix<float>(block.rows(), model.n_components()))
                                   : Matrix<double>(block.rows(), model.n_components());
            held.slice_rows(first, block.rows()).read(scores);
            return scores;
        },
        model, job.table.column_names);
}

}  // namespace

void run(const FitCommand& command, const Settings& settings) {
    Input input = command.input;
    command.method->prepare(input, *settings.group);
    Outputs outputs(input.files);
    outputs.add_model(command.model);
    outputs.add_page(command.report.path);
    outputs.add_rows(command.scores);

    Job job = Job::start(settings, input, [&](const Samples& samples) {
        return command.method->operations(samples, command.scores.has_value());
    });
    ReportOutput report(command.report, input, job, settings);
    Samples held;  // for the scores too
    const Model model = timed(job.seconds.fit, [&] {
        if (command.scores && !command.method->holds_scores()) held = job.device.hold(job.samples());
        ProgressBar bar(settings);
        return command.method->fit(job, settings, bar);
    });
    job.warn(model.warnings(), model.screening());
    job.account(input);
    double measuring = 0;
    const auto distortion = timed(measuring, [&] { return command.method->distortion(model, job); });

    // The model comes last, since it alone appears at once: a failure before then replaces no older file.
    RowOutputs scores(job, settings);
    if (command.scores) write_training_scores(model, job, *command.scores, scores);
    report.write(model, distortion.value_or(Distortion()));
    if (command.model && job.group->rank() == 0) {
        const SaveOptions columns{job.input_names, job.table.fill_values, job.screening.outlier_rows};
        timed(job.seconds.write, [&] { save(model.after(job.steps), *command.model, columns); });
        print_note(settings, "saved the model to " + command.model->string());
    }
    scores.commit();
    report.commit();
    if (!command.model && !command.scores && !command.report.path)
        print_note(settings, "nothing is written: -m saves the model, -o the scores, and --report a page");

    if (settings.json) {
        Json result = job.to_json();
        result.update(to_json(model, job.steps));
        if (distortion) {
            result["distortion"] = to_json(*distortion);
            result["seconds"]["distortion"] = measuring;
        }
        print_json(result);
    } else {
        fmt::print("{}: read in {:.3f} s, fitted in {:.3f} s on {}\n", job.describe_data(), job.seconds.read,
                   job.seconds.fit, job.device.info().id);
        print_model(model, job.steps);
        if (distortion) print_distortion(*distortion, model);
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
