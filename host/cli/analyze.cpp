

#include "cli/analysis_output.hpp"

#include "cli/device_choice.hpp"
#include "cli/outputs.hpp"
#include "cli/report_output.hpp"

namespace lowdim::cli {
namespace {

Table make_example(const ReadOptions& read, const Settings& settings) {
    if (read.label || !read.drop.empty() || !read.carry.empty() || read.missing || read.delimiter || read.decimal ||
        read.header || read.encoding) {
        throw InvalidArgument("there are options for reading a file, but no DATA file is given");
    }
    print_note(settings, "no DATA file is given, so this is the example of 'lowdim generate low-rank'");
    const Device cpu = Device::cpu({settings.threads});
    const LowRankOptions example{.seed = settings.seed};
    if (read.dtype == Dtype::f64) return {generate_low_rank<double>(cpu, example)};
    return {generate_low_rank<float>(cpu, example)};
}

}  // namespace

void run(const AnalyzeCommand& command, const Settings& settings) {
    check(command.network);
    Outputs(command.input.files).add(command.report.path);
    const std::function<Table()> example = [&] { return make_example(command.input.read, settings); };
    Job job = Job::start(
        settings, command.input,
        [&](const Samples& samples) { return network_operations(samples, command.network.optimizer); },
        command.input.files.empty() ? example : nullptr);
    ReportOutput report(command.report, command.input, job, settings);

    const std::optional<Analysis> result = timed(job.seconds.fit, [&]() -> std::optional<Analysis> {
        ProgressBar bar(settings);
        const AnalyzeOptions options{with_settings(command.network, settings, bar)};
        if (job.group != nullptr) return analyze(*job.group, job.device, job.samples(), options);
        return analyze(job.device, job.samples(), options);
    });
    job.account(command.input);
    if (!result) return;
    const Analysis& analysis = *result;
    job.warn(analysis.warnings);
    report.write(analysis);
    report.commit();

    (settings.json ? print_as_json
                   : print_as_text)({job, analysis, command.network.optimizer == Optimizer::sgd ? "sgd" : "conjugate"});
    job.print_warnings();
}

}  // namespace lowdim::cli
