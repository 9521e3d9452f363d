#include "cli/diagnostics.hpp"
#include "cli/methods/method.hpp"
#include "cli/model_output.hpp"
#include "cli/report_output.hpp"
#include "cli/score.hpp"

namespace lowdim::cli {
namespace {

/// Refuses what no data could make valid, and returns how the data is to be read.
Input prepare(const FitCommand& command, const Settings& settings) {
    Input input = command.input;
    Outputs outputs(files_read_by(input));
    outputs.add_model(command.model);
    outputs.add_page(command.report.path);
    outputs.add_scores(command.scores, command.style);
    outputs.add_matrix(command.matrices.components);
    outputs.add_matrix(command.matrices.loadings);
    prepare_diagnostics(command.diagnostics, input, outputs);

    const Method::Names& method = command.method->names;
    if (input.read.weights && !method.takes_weights)
        refuse("weights", "serves zscale, pca and analyze, and not {}", method.kind);
    if (input.read.missing == Missing::fit && !method.takes_gaps)
        refuse("missing",
               "is fit, which serves pca and analyze; for {}, have one of those write the table with `filled`",
               method.kind);
    command.method->prepare(input, *settings.group);
    return input;
}

}  // namespace

void run(const FitCommand& command, const Settings& settings) {
    const Input input = prepare(command, settings);
    Job job = Job::start(settings, input, [&](const Samples& samples) {
        return command.method->operations(samples, command.scores.has_value());
    });
    job.needs_limits = command.model || command.report.path || command.diagnostics.outliers;
    ReportOutput report(command.report, input, job, settings);
    Samples held;  // for the scores too
    std::optional<SizeChoice> choice;
    const Model model = job.fit([&] {
        if (command.scores && !command.method->holds_scores()) held = job.device.hold(job.samples());
        ProgressBar bar(settings);
        choice = command.method->choose_size(job, settings, bar);
        return command.method->fit(job, settings, bar);
    });
    job.warn(model.warnings(), model.screening());
    if (choice) job.warn(choice->warnings);
    const std::vector<std::string>& names = job.table.column_names;
    if (const auto doubt = command.method->doubt(model, names)) job.warn({*doubt});
    job.account(input);
    const bool needs_rows = command.scores || command.diagnostics.any() || command.report.path;
    if (job.missing == Missing::fit && needs_rows) job.fill_gaps(model.as<Pca>().value().gap_model());
    double measuring = 0;
    const auto distortion = timed(measuring, [&] { return command.method->distortion(model, job); });

    // The model comes last, since it alone appears at once: a failure before then replaces no older file.
    RowOutputs scores(job, settings);
    if (command.scores) scores.write_scores(model, names, *command.scores, command.style);
    Diagnostics diagnostics = command.diagnostics;
    diagnostics.limits.fitted = true;
    const Json judged = write_diagnostics(diagnostics, model, names, job, scores);
    ModelOutputs matrices(command.matrices, model, names, settings);
    report.write(model, distortion.value_or(Distortion()), choice);
    if (command.model && job.group->rank() == 0) {
        const SaveOptions columns{job.input_names, job.table.fill_values, job.screening.outlier_rows};
        timed(job.seconds.write, [&] { save(model.after(job.steps), *command.model, columns); });
        print_note(settings, "saved the model to " + command.model->string());
    }
    scores.commit();
    matrices.commit();
    report.commit();
    if (!command.model && !needs_rows && !command.matrices.components && !command.matrices.loadings)
        print_note(settings, "nothing is written: -m saves the model, -o the scores, and --report a page");

    if (settings.json) {
        Json result = job.to_json();
        result.update(to_json(model, job.steps));
        result.update(judged);
        if (choice) result["recall"] = to_json(*choice);
        if (distortion) {
            result["distortion"] = to_json(*distortion);
            result["seconds"]["distortion"] = measuring;
        }
        print_json(result);
    } else {
        fmt::print("{}: read in {:.3f} s, fitted in {:.3f} s on {}\n", job.describe_data(), job.seconds.read,
                   job.seconds.fit, job.device.info().id);
        print_model(model, job.steps, names);
        if (choice) print_size_choice(*choice);
        if (distortion) print_distortion(*distortion, model);
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
