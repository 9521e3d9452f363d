#include <cmath>

#include "cli/device_choice.hpp"
#include "cli/job.hpp"
#include "cli/model_output.hpp"
#include "cli/outputs.hpp"
#include "cli/report_output.hpp"
#include "cli/row_output.hpp"

namespace lowdim::cli {
namespace {

using Method = FitCommand::Method;

void check_options(const FitCommand& command) {
    check(command.network);
    if (const auto batch_size = command.pca.batch_size) {
        if (*batch_size < 1)
            throw InvalidArgument(fmt::format("`batch_size` is {}, but must be at least 1", *batch_size));
        const IncrementalPca checked(Device::cpu(), command.pca.options);
    }
    check(command.pca.options);
    check(command.projection);
    check(command.lle);

    if (command.method == Method::lle && command.input.memory)
        throw InvalidArgument("LLE needs all the rows at once, so it takes no `memory`");

    Outputs outputs(command.input.files);
    outputs.add_model(command.model);
    outputs.add_page(command.report.path);
    outputs.add_rows(command.scores);
}

double projection_operations(const FitCommand& command, const Samples& samples) {
    if (!command.scores) return 0;
    const ProjectionOptions& options = command.projection;
    const Index for_eps = johnson_lindenstrauss_min_dim(samples.rows(), std::max(options.eps, 1e-6));
    const double density =
        command.method == Method::sparse ? options.density.value_or(1 / std::sqrt(samples.columns())) : 1;
    return map_operations(samples, options.keep.value_or(for_eps <= samples.columns() ? for_eps : 0), density);
}

double pca_operations(const FitCommand& command, const Samples& samples) {
    constexpr Index kRandomizedPasses = 32;
    const auto* count = std::get_if<Index>(&command.pca.options.keep);
    const PcaSolver solver = command.pca.options.solver;
    const bool may_iterate = count != nullptr && !command.pca.batch_size &&
                             (solver == PcaSolver::automatic || solver == PcaSolver::randomized);
    const double exact = spectrum_operations(samples);
    return may_iterate ? std::min(exact, kRandomizedPasses * product_operations(samples, *count)) : exact;
}

double operations(const FitCommand& command, const Samples& samples) {
    switch (command.method) {
        case Method::zscale: return 0;  // an upload would take longer
        case Method::pca: return pca_operations(command, samples);
        case Method::network: return network_operations(samples, command.network.optimizer);
        case Method::lle: return neighbor_operations(samples, samples.rows() / 2);
        default: return projection_operations(command, samples);
    }
}

Pca fit_in_batches(const Job& job, PcaOptions options, Index batch_size) {
    const ProgressCallback progress = std::exchange(options.progress, {});
    IncrementalPca accumulator(job.device, options);
    for_each_block(job.samples(), batch_size, [&](const auto& batch, Index first) {
        progress({"moments", first, job.samples().rows()});
        accumulator.partial_fit(batch);
    });
    return accumulator.fit();
}

AnyModel fit_among_ranks(const FitCommand& command, const Job& job, const Settings& settings) {
    ProgressBar bar(settings);
    if (command.method == Method::zscale) return fit_zscale(*job.group, job.device, job.samples(), {bar.callback()});
    if (command.method == Method::pca)
        return fit_pca(*job.group, job.device, job.samples(), with_settings(command.pca.options, settings, bar));
    return fit_network(*job.group, job.device, job.samples(), with_settings(command.network, settings, bar));
}

AnyModel fit(const FitCommand& command, const Job& job, const Settings& settings) {
    if (job.group != nullptr) return fit_among_ranks(command, job, settings);
    ProgressBar bar(settings);
    if (command.method == Method::zscale) return fit_zscale(job.device, job.samples(), {bar.callback()});
    if (command.method == Method::network) {
        return fit_network(job.device, job.samples(), with_settings(command.network, settings, bar));
    }
    if (command.method == Method::lle)
        return fit_lle(job.device, job.samples(), with_settings(command.lle, settings, bar));
    if (command.method != Method::pca) {
        const auto fit_kind = command.method == Method::sparse ? fit_sparse : fit_gaussian;
        return fit_kind(job.device, job.samples(), with_settings(command.projection, settings, bar));
    }
    const PcaOptions options = with_settings(command.pca.options, settings, bar);
    return command.pca.batch_size ? fit_in_batches(job, options, *command.pca.batch_size)
                                  : fit_pca(job.device, job.samples(), options);
}

/// An embedding holds what a transform of its training rows would give, which saves the search.
void write_training_scores(const AnyModel& model, const Job& job, const std::filesystem::path& path,
                           RowOutputs& outputs) {
    const auto* lle = std::get_if<Lle>(&model);
    if (lle == nullptr) return outputs.write_scores(model, job.table.column_names, path);
    outputs.write(path, lle->n_components(), job.samples().dtype(), score_names(model, {}),
                  [&]<Real T>(MatrixView<const T> block, Index first, const ProgressCallback&) {
                      Matrix<T> scores(block.rows, lle->n_components());
                      std::copy_n(&lle->embedding()(first, 0), scores.rows() * scores.columns(), scores.data());
                      return scores;
                  });
}

/// The model is sound even if this fails.
Distortion measure(const RandomProjection& projection, Job& job) try {
    return projection.distortion(job.device, job.samples(), {.seed = projection.seed()});
} catch (const Error& error) {
    job.warn({fmt::format("the distortion could not be measured: {}", error.what())});
    return {};
}

}  // namespace

void run(const FitCommand& command, const Settings& settings) {
    check_options(command);
    Input input = command.input;
    if (command.method == Method::lle) input.read.memory = SIZE_MAX;
    Job job = Job::start(settings, input, [&](const Samples& samples) { return operations(command, samples); });
    ReportOutput report(command.report, input, job, settings);
    const AnyModel model = timed(job.seconds.fit, [&] { return fit(command, job, settings); });
    job.warn(warnings_of(model), screening_of(model));
    job.account(input);
    double measuring = 0;
    const auto* projection = std::get_if<RandomProjection>(&model);
    const Distortion distortion =
        projection != nullptr ? timed(measuring, [&] { return measure(*projection, job); }) : Distortion();

    // The model comes last, since it alone appears at once: a failure before then replaces no older file.
    RowOutputs scores(job, settings);
    if (command.scores) write_training_scores(model, job, *command.scores, scores);
    report.write(model, distortion);
    if (command.model && settings.is_first_rank()) {
        const SaveOptions columns{job.table.column_names, job.table.fill_values, job.screening.outlier_rows};
        timed(job.seconds.write, [&] { save(model, *command.model, columns); });
        print_note(settings, "saved the model to " + command.model->string());
    }
    scores.commit();
    report.commit();
    if (!command.model && !command.scores && !command.report.path)
        print_note(settings, "nothing is written: -m saves the model, -o the scores, and --report a page");

    if (settings.json) {
        Json result = job.to_json();
        result.update(to_json(model));
        if (projection != nullptr) {
            result["distortion"] = to_json(distortion);
            result["seconds"]["distortion"] = measuring;
        }
        print_json(result);
    } else {
        fmt::print("{}: read in {:.3f} s, fitted in {:.3f} s on {}\n", job.describe_data(), job.seconds.read,
                   job.seconds.fit, job.device.info().id);
        print_model(model);
        if (projection != nullptr) print_distortion(distortion, projection->eps());
    }
    job.print_warnings();
}

}  // namespace lowdim::cli
