#include <algorithm>
#include <cstdio>

#include "cli/analysis_output.hpp"
#include "cli/console.hpp"
#include "cli/device_choice.hpp"

namespace lowdim::cli {
namespace {

Table load(const AnalyzeCommand& command, const Settings& settings) {
    if (!command.files.empty()) {
        ProgressBar bar(settings);
        ReadOptions options = command.read;
        options.progress = bar.callback();
        return read_table(command.files, options);
    }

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

/// Roughly: the second moments, their eigenvectors, and for `sgd` its epochs.
double operations(const Samples& samples, Optimizer optimizer) {
    constexpr double kSgdOperationsPerElement = 1e4;
    const double elements = static_cast<double>(samples.rows()) * static_cast<double>(samples.columns());
    const auto side = static_cast<double>(std::min(samples.rows(), samples.columns()));
    return elements * (side + (optimizer == Optimizer::sgd ? kSgdOperationsPerElement : 0)) + 30 * side * side * side;
}

Analysis analyze_with_progress(const Device& device, const Samples& samples, NetworkOptions options,
                               const Settings& settings) {
    ProgressBar bar(settings);
    options.seed = settings.seed;
    options.progress = bar.callback();
    return analyze(device, samples, {options});
}

}  // namespace

void run(const AnalyzeCommand& command, const Settings& settings) {
    // What is wrong with the options or the device is said before a long file is read.
    check(command.network);
    std::optional<Device> device;
    if (settings.device != "auto") device = open_device(settings, 0);

    const Stopwatch reading;
    const Table table = load(command, settings);
    const double read_seconds = reading.seconds();
    const Samples samples(table.values);
    if (!device) device = open_device(settings, operations(samples, command.network.optimizer));

    const Stopwatch fitting;
    AnalysisRun result{.analysis = analyze_with_progress(*device, samples, command.network, settings),
                       .dtype = samples.dtype(),
                       .device = device->info().id,
                       .optimizer = command.network.optimizer == Optimizer::sgd ? "sgd" : "conjugate",
                       .warnings = {},
                       .read_seconds = read_seconds,
                       .fit_seconds = fitting.seconds()};
    for (const auto& warnings : {device->info().warnings, table.warnings, result.analysis.warnings}) {
        for (const std::string& warning : warnings) result.warnings.push_back(with_flags(warning));
    }

    (settings.json ? print_as_json : print_as_text)(result);
    std::fflush(stdout);
    for (const std::string& warning : result.warnings) print_warning(warning);
}

}  // namespace lowdim::cli
