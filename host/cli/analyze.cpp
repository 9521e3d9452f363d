

#include "cli/analysis_output.hpp"

#include "cli/device_choice.hpp"

namespace lowdim::cli {
namespace {

Table load(const AnalyzeCommand& command, const Settings& settings) {
    if (!command.files.empty()) return read_with_progress(command.files, command.read, settings);

    const ReadOptions& read = command.read;
    if (read.label || !read.drop.empty() || read.delimiter || read.decimal || read.header) {
        throw InvalidArgument("there are options for reading a file, but no DATA file is given");
    }
    print_note(settings, "no DATA file is given, so this is the example of 'lowdim generate low-rank'");
    const Device cpu = Device::cpu({settings.threads});
    const LowRankOptions example{.seed = settings.seed};
    if (read.dtype == Dtype::f64) return {generate_low_rank<double>(cpu, example), {}, {}};
    return {generate_low_rank<float>(cpu, example), {}, {}};
}

}  // namespace

void run(const AnalyzeCommand& command, const Settings& settings) {
    check(command.network);
    Job job = Job::start(
        settings, [&] { return load(command, settings); },
        [&](const Samples& samples) { return network_operations(samples, command.network.optimizer); });
    const Analysis analysis = timed(job.seconds.fit, [&] {
        ProgressBar bar(settings);
        return analyze(job.device, job.samples(), {with_settings(command.network, settings, bar)});
    });
    job.warn(analysis.warnings);

    (settings.json ? print_as_json
                   : print_as_text)({job, analysis, command.network.optimizer == Optimizer::sgd ? "sgd" : "conjugate"});
    job.print_warnings();
}

}  // namespace lowdim::cli
