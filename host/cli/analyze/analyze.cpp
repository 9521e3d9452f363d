#include "cli/analyze/output.hpp"

#include <fmt/format.h>

#include <cctype>

#include "cli/diagnostics.hpp"
#include "cli/report_output.hpp"
#include "report/text.hpp"

namespace lowdim::cli {
namespace {

Table make_example(const AnalyzeCommand& command, const Settings& settings) {
    const ReadOptions& read = command.input.read;
    const auto needs_file = [](const std::string& word) {
        return !word.starts_with("--dtype=") && !word.starts_with("--memory=");
    };
    if (std::ranges::any_of(command.reading, needs_file))
        throw InvalidArgument("there are options for reading a file, or steps, but no DATA file is given");
    print_note(settings, "no DATA file is given, so this is the example of 'lowdim generate low-rank'");
    const Device cpu = Device::cpu({settings.threads});
    const LowRankOptions example{.seed = settings.seed};
    const auto rows =
        std::make_shared<AnyMatrix>(read.dtype == Dtype::f64 ? AnyMatrix(generate_low_rank<double>(cpu, example))
                                                             : generate_low_rank<float>(cpu, example));
    return {Samples(*rows).held_by(rows)};
}

/// A word that a shell, and a terminal, take as text.
std::string shell_word(std::string_view word) {
    const auto is_plain = [](unsigned char byte) {
        return std::isalnum(byte) != 0 ||
               std::string_view("+,-./:=_").find(static_cast<char>(byte)) != std::string_view::npos;
    };
    if (std::ranges::all_of(word, is_plain)) return std::string(word);
    const bool escapes = std::ranges::any_of(word, [](unsigned char byte) { return std::iscntrl(byte) != 0; });
    std::string quoted = escapes ? "$'" : "'";
    for (const char byte : word) {
        const bool special =
            byte == '\'' || (escapes && (byte == '\\' || std::iscntrl(static_cast<unsigned char>(byte)) != 0));
        quoted += !special ? std::string(1, byte) : escapes ? fmt::format("\\x{:02x}", byte) : "'\\''";
    }
    return quoted + "'";
}

/// The command that reduces the same data to the answer. Nothing, if that would drop no column.
std::string reduction_command(const AnalyzeCommand& command, const Settings& settings, const Analysis& analysis) {
    const Dimension& dimension = analysis.dimension;
    if (dimension.spectrum == 0 || dimension.value == analysis.network.columns()) return "";
    // A fit with a count would let back in what the screening left out.
    const Screening& screening = analysis.screening();
    const bool is_automatic =
        dimension.value == dimension.automatic || !screening.outlier_rows.empty() || !screening.rare_columns.empty();
    std::string line = "lowdim fit pca";
    if (command.input.files.empty()) line += " DATA";
    for (const std::filesystem::path& file : command.input.files) line += " " + shell_word(file.string());
    for (const std::string& word : command.reading) line += " " + shell_word(word);
    if (command.filled && !command.input.read.missing) line += " --missing=fit";
    line += is_automatic ? " -k auto" : fmt::format(" -k {} --scale", dimension.value);
    if (is_automatic && settings.seed != 0) line += fmt::format(" --seed {}", settings.seed);
    return line + " -o scores.csv";
}

void print_as_text(const AnalysisRun& run) {
    const Job& job = run.job;
    const SplitCounts& rows = run.analysis.network.growth().rows;
    fmt::print("{}: {} training, {} validation{} rows\n", job.describe_data(), rows.training, rows.validation,
               rows.test > 0 ? fmt::format(", {} test", rows.test) : "");
    fmt::print("read in {:.3f} s, analyzed in {:.3f} s on {} with the {} optimizer\n", job.seconds.read,
               job.seconds.fit, job.device.info().id, run.optimizer);
    Explanation words = explain(run.analysis, job.table.column_names);
    words.network = with_flags(words.network);
    fmt::print("\n{}", report::text_for(run.analysis, words, job.samples().dtype()));
    if (!run.command.empty()) fmt::print("To reduce it: {}\n", run.command);
}

}  // namespace

void run(const AnalyzeCommand& command, const Settings& settings) {
    check(command.network, *settings.group);
    Input input = command.input;
    Outputs outputs(files_read_by(input));
    outputs.add_page(command.report.path);
    outputs.add_rows(command.filled);
    if (command.filled && !input.read.missing) input.read.missing = Missing::fit;
    const std::function<Table()> example = [&] { return make_example(command, settings); };
    Job job = Job::start(
        settings, input, [&](const Samples& samples) { return fit_operations(samples, command.network); },
        command.input.files.empty() ? example : nullptr);
    ReportOutput report(command.report, command.input, job, settings);

    const std::optional<Analysis> result = job.fit([&] {
        ProgressBar bar(settings);
        return analyze(*job.group, job.device, job.samples(),
                       {with_settings(command.network, settings, bar), job.table.weights, job.missing, job.min_cells});
    });
    job.warn(result ? result->warnings : std::vector<std::string>(), result ? result->screening() : Screening());
    job.account(command.input);
    if (result && result->gap_model && (command.filled || command.report.path)) job.fill_gaps(*result->gap_model);
    RowOutputs filled(job, settings);
    if (command.filled) write_filled(*command.filled, job, filled);
    if (!result) return filled.commit();
    const Analysis& analysis = *result;
    const std::string reduction = reduction_command(command, settings, analysis);
    report.write(analysis, reduction);
    filled.commit();
    report.commit();

    (settings.json ? print_as_json : print_as_text)(
        {job, analysis, command.network.optimizer == Optimizer::sgd ? "sgd" : "conjugate", reduction});
    job.print_warnings();
}

}  // namespace lowdim::cli
