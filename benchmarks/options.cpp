#include "options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <set>

namespace bench {
namespace {

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& app, const char* name, Target& target, const char* help,
                        const std::map<std::string, Value>& choices) {
    const auto take = [&target, choices](const std::string& word) { target = choices.at(word); };
    return app.add_option_function<std::string>(name, take, help)->check(CLI::IsMember(choices))->type_name("");
}

CLI::Validator unless(const std::function<bool(const std::string&)>& holds, const std::string& complaint) {
    return {[=](const std::string& text) { return holds(text) ? "" : fmt::format("'{}' {}", text, complaint); }, ""};
}

void add_workloads(CLI::App& app, std::vector<std::string>& chosen) {
    std::set<std::string> names;
    std::string list = "Workloads, and the families that choose several:";
    for (const Entry& entry : catalog()) {
        names.emplace(entry.name);
        if (!entry.family.empty()) names.emplace(entry.family);
        list += fmt::format("\n  {:<17}{:<12}{}", entry.name, entry.family, entry.description);
    }
    app.add_option("WORKLOAD", chosen, "Those to run [all]")
        ->check(CLI::IsMember(names).description(""))
        ->type_name("");
    app.footer(list +
               "\n\nExamples:\n"
               "  lowdim-bench\n"
               "  lowdim-bench pca lle --suite full --stages -o results.json\n"
               "  lowdim-bench pca-scaled --rows 1000,10000,100000,1000000 --columns 256 -o sweep.json\n"
               "  lowdim-bench pca sparse --data mine.csv --label class -k 10");
}

void add_data(CLI::App& app, Options& options) {
    app.option_defaults()->group("Data");
    add_choice<Suite>(
        app, "--suite", options.suite, "The sizes: full has those of the CPU's targets, and large the GPU's [quick]",
        {{"small", Suite::small}, {"quick", Suite::quick}, {"full", Suite::full}, {"large", Suite::large}});
    CLI::Option* files =
        app.add_option("--data", options.files, "Your own file, in place of every workload's data; again to stack more")
            ->type_name("FILE")
            ->allow_extra_args(false);
    const auto add_sizes = [&](const char* name, std::vector<Index>& sizes, const char* help, Index least) {
        app.add_option(name, sizes, help)
            ->type_name("N,")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::Range(least, Index{INT32_MAX}).description(""))
            ->excludes(files);
    };
    add_sizes("--rows", options.rows, "Rows; several make a sweep", 2);
    add_sizes("--columns", options.columns, "Columns, likewise", 1);
    app.add_option("-k", options.count, "Components, nodes or neighbours")
        ->type_name("N")
        ->check(CLI::Range(1, INT32_MAX).description(""));
    add_choice<Dtype>(app, "--dtype", options.read.dtype,
                      "Precision [f32, but f64 for ISOLET, the roll and text files]",
                      {{"f32", Dtype::f32}, {"f64", Dtype::f64}});
    app.add_option("--label", options.read.label, "A column of the file that is no feature")
        ->type_name("COLUMN")
        ->needs(files);
    app.add_option("--drop", options.read.drop, "Columns of it to leave out")
        ->type_name("COLUMN,")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(files);
    add_choice<Missing>(app, "--missing", options.read.missing, "For its empty and NA cells [error]",
                        {{"error", Missing::error}, {"drop", Missing::drop}, {"mean", Missing::mean}});
}

void add_running(CLI::App& app, Options& options) {
    const auto is_device = [](const std::string& text) {
        const bool numbered = text.starts_with("cuda:") && text.size() > 5 && text.size() < 9 &&
                              text.find_first_not_of("0123456789", 5) == std::string::npos;
        return text == "all" || text == "cpu" || text == "cuda" || numbered;
    };
    app.option_defaults()->group("Running");
    app.add_option("--device", options.device, "all is the CPU and the first GPU [all]")
        ->type_name("all|cpu|cuda[:N]")
        ->check(unless(is_device, "is not all, cpu, cuda or cuda:N"));
    app.add_option("--threads", options.threads, "CPU threads; 0 is one per core [0]")
        ->type_name("N")
        ->check(CLI::Range(0, 1024).description(""));
    app.add_option("--repeats", options.repeats, "Timed runs of each [5]")
        ->type_name("N")
        ->check(CLI::Range(1, 10'000).description(""));
}

void add_output(CLI::App& app, Options& options) {
    const auto has_format = [](const std::string& path) {
        return path.ends_with(".json") || path.ends_with(".csv") || path.ends_with(".md");
    };
    const auto has_folder = [](const std::string& path) {
        return std::filesystem::is_directory(std::filesystem::absolute(path).parent_path());
    };
    app.option_defaults()->group("Output");
    app.add_flag("--stages", options.stages, "Show every stage's time, and its share of the ceiling that binds it");
    CLI::Option* json = app.add_flag("--json", options.json, "Print JSON in place of the table");
    app.add_flag("--csv", options.csv, "Print CSV in place of the table")->excludes(json);
    app.add_option("-o,--output", options.outputs, "Also write the results as .json, .csv or .md; again for more")
        ->type_name("FILE")
        ->allow_extra_args(false)
        ->check(unless(has_format, "must end in .json, .csv or .md"))
        ->check(unless(has_folder, "is in no existing folder"));
    app.add_option("--save-input", options.save_input, "Write the last workload's data as .npy, for the peers")
        ->type_name("FILE")
        ->check(unless(has_folder, "is in no existing folder"));
    app.parse_complete_callback([&options] {
        std::vector written = options.outputs;
        if (options.save_input) written.push_back(*options.save_input);
        for (const auto& output : written) {
            std::error_code missing;
            const auto is_output = [&](const auto& input) {
                return std::filesystem::equivalent(input, output, missing);
            };
            if (std::ranges::any_of(options.files, is_output))
                throw CLI::ValidationError(output.string() + " is also an input, and would be replaced");
        }
    });
}

}  // namespace

std::variant<Options, int> parse_options(int count, const char* const* arguments) {
    CLI::App app("Times lowdim on the CPU and the GPU, and checks every result against float64.", "lowdim-bench");
    Options options;
    std::vector<std::string> chosen;
    add_workloads(app, chosen);
    add_data(app, options);
    add_running(app, options);
    add_output(app, options);
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    for (const Entry& entry : catalog()) {
        const auto chooses = [&](const std::string& name) { return name == entry.name || name == entry.family; };
        if (chosen.empty() || std::ranges::any_of(chosen, chooses)) options.entries.push_back(&entry);
    }
    return options;
}

}  // namespace bench
