#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/commands.hpp"

namespace lowdim::cli {
namespace {

/// The number that all of `text` spells, in decimal. CLI11's own reading takes 010 for octal and wraps negatives.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// An option whose text `parse` turns into a value, or into nothing if it is not what `allowed` describes.
template <class Target, class Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& placeholder, Target& target,
                        const std::string& help, Parse parse, const std::string& allowed) {
    const auto store = [=, &target](const std::string& text) {
        const auto value = parse(text);
        if (!value) throw CLI::ValidationError(fmt::format("{} is '{}', but must be {}", name, text, allowed));
        target = *value;
    };
    return app.add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
    const char* allowed = std::is_floating_point_v<Number> ? "a number"
                          : std::is_signed_v<Number>       ? "a whole number"
                                                           : "a whole number from 0";
    CLI::Option* option =
        add_parsed(app, name, std::is_integral_v<Number> ? "N" : "F", target, help, to_number<Number>, allowed);
    if constexpr (std::same_as<Number, Target>) option->description(fmt::format("{} [{}]", help, target));
    return option;
}

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target, const std::string& help,
                        const std::vector<std::pair<std::string, Value>>& choices) {
    std::vector<std::string> words;
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto parse = [=](const std::string& text) {
        const auto found = std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
        return found != choices.end() ? std::optional(found->second) : std::nullopt;
    };
    return add_parsed(app, name, fmt::format("{}", fmt::join(words, "|")), target, help, parse,
                      fmt::format("'{}'", fmt::join(words, "' or '")));
}

std::optional<Split> to_split(const std::string& text) {
    std::vector<double> shares;
    for (const std::string& piece : CLI::detail::split(text, '/')) {
        const auto percent = to_number<double>(piece);
        if (!percent) return std::nullopt;
        shares.push_back(*percent / 100);
    }
    if (shares.size() != 2 && shares.size() != 3) return std::nullopt;
    return Split{shares[0], shares[1], shares.size() == 3 ? shares[2] : 0};
}

std::optional<std::string> to_device(const std::string& text) {
    const bool numbered = text.starts_with("cuda:") && to_number<std::uint16_t>(text.substr(5));
    return text == "auto" || text == "cpu" || text == "cuda" || numbered ? std::optional(text) : std::nullopt;
}

std::optional<char> to_delimiter(const std::string& text) {
    if (text == "tab" || text == "\\t") return '\t';
    if (text == "space") return ' ';
    return text.size() == 1 ? std::optional(text.front()) : std::nullopt;
}

template <class Target>
void add_dtype(CLI::App& app, Target& dtype, const std::string& help) {
    add_choice<Dtype>(app, "--dtype", dtype, help, {{"f32", Dtype::f32}, {"f64", Dtype::f64}});
}

void add_settings(CLI::App& app, Settings& settings) {
    app.option_defaults()->group("General");
    add_parsed(app, "--device", "auto|cpu|cuda[:N]", settings.device,
               "Where to compute; auto takes a GPU for large jobs [auto]", to_device, "auto, cpu, cuda or cuda:N");
    add_number<std::uint64_t>(app, "--seed", settings.seed, "Decides everything random, alike on every device");
    add_number<int>(app, "--threads", settings.threads, "CPU threads; 0 is one per core");
    app.add_flag("--json", settings.json, "Print the result as one JSON object");
    app.add_flag("-q,--quiet", settings.quiet, "Show no progress and no notes; warnings still show");
}

void add_reading(CLI::App& app, ReadOptions& read) {
    app.option_defaults()->group("Reading data (a COLUMN is a name, a number from 1, or 'last')");
    app.add_option("--label", read.label, "The column that classifies the rows, and is no feature")
        ->type_name("COLUMN");
    app.add_option("--drop", read.drop, "Columns to leave out")
        ->type_name("COLUMN,")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_dtype(app, read.dtype, "Precision [f64 for text and float64 files, else f32]");
    add_parsed(app, "--delimiter", "CHAR|tab|space", read.delimiter, "Between cells [worked out]", to_delimiter,
               "one character, 'tab' or 'space'");
    add_choice<char>(app, "--decimal", read.decimal, "The decimal mark [worked out]", {{".", '.'}, {",", ','}});
    add_choice<bool>(app, "--header", read.header, "Whether a line names the columns [worked out]",
                     {{"yes", true}, {"no", false}});
}

void add_network(CLI::App& app, NetworkOptions& network) {
    app.option_defaults()->group("Network");
    add_parsed(app, "--split", "A/B[/C]", network.split, "Percent of the rows for training/validation/test [80/20]",
               to_split, "two or three percentages, such as 80/20 or 70/15/15");
    add_number<double>(app, "--min-gain", network.min_gain,
                       "Stop at a node that removes less than this share of the starting validation MSE");
    add_number<Index>(app, "--max-nodes", network.max_nodes, "Stop at this many nodes [no cap]");
    add_choice<Optimizer>(app, "--optimizer", network.optimizer, "How a node is trained [conjugate]",
                          {{"conjugate", Optimizer::conjugate}, {"sgd", Optimizer::sgd}});
    add_number<Index>(app, "--max-epochs", network.max_epochs, "The most epochs for one node");
    const CLI::Option* rate =
        add_number<double>(app, "--learning-rate", network.learning_rate, "sgd: the rate per sample");
    const CLI::Option* batch = add_number<Index>(app, "--batch-size", network.batch_size,
                                                 "sgd: rows per step [4096; fewer above 183 columns]");
    app.parse_complete_callback([=, &network] {
        for (const CLI::Option* option : {rate, batch}) {
            if (option->count() > 0 && network.optimizer != Optimizer::sgd) {
                throw CLI::ValidationError(option->get_name() + " has no effect without --optimizer sgd");
            }
        }
    });
}

CLI::App* add_analyze(CLI::App& parent, AnalyzeCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand(
        "analyze", "Find a data set's intrinsic dimension, from its spectrum and by growing a network");
    app.add_option("DATA", command.files,
                   ".npy or CSV files, gzipped or not, to be stacked [a generated example of rank 5]")
        ->type_name("");
    add_network(app, command.network);
    add_reading(app, command.read);
    add_settings(app, settings);
    app.footer(
        "Examples:\n"
        "  lowdim analyze\n"
        "  lowdim analyze isolet.data.gz --label last --max-nodes 64\n"
        "  lowdim analyze data.npy --split 70/15/15 --device cuda --json");
    return &app;
}

CLI::App* add_generate(CLI::App& parent, GenerateCommand& command, Settings& settings) {
    CLI::App& kinds = *parent.add_subcommand("generate", "Write example data")->require_subcommand(1);
    CLI::App& app = *kinds.add_subcommand(
        "low-rank", "A few factors, mixed into columns of different scales and offsets, plus noise");
    app.add_option("-o,--output", command.output, "A .npy or .csv file")->type_name("FILE")->required();
    add_number<Index>(app, "--rows", command.data.rows, "Rows");
    add_number<Index>(app, "--columns", command.data.columns, "Columns");
    add_number<Index>(app, "--rank", command.rank, "Factors [5, or the columns if those are fewer]");
    add_number<double>(app, "--noise", command.data.noise, "The noise's deviation, as a share of each column's");
    add_dtype(app, command.dtype, "Precision [f32]");
    add_settings(app, settings);
    kinds.footer("Example:\n  lowdim generate low-rank --rows 5000 --rank 3 -o data.csv");
    return &kinds;
}

}  // namespace

std::variant<Invocation, int> parse_command_line(int count, const char* const* arguments) {
    CLI::App app("lowdim finds how many dimensions a data set really has, on the CPU or a CUDA GPU.", "lowdim");
    app.set_version_flag("--version", fmt::format("lowdim {}", version()), "Print the version and exit");
    app.footer("'lowdim COMMAND --help' lists a command's options. 'lowdim analyze' runs an example.");
    app.require_subcommand(0, 1);
    app.failure_message([](const CLI::App*, const CLI::Error& error) {
        return fmt::format("error: {}\nRun with --help to see the options.\n", error.what());
    });

    Settings settings;
    AnalyzeCommand analyze;
    GenerateCommand generate;
    const CLI::App* analyze_app = add_analyze(app, analyze, settings);
    const CLI::App* generate_app = add_generate(app, generate, settings);
    CLI::App* devices_app = app.add_subcommand("devices", "List the devices that lowdim can use");
    add_settings(*devices_app, settings);
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : kWrongUsage;
    }

    if (analyze_app->parsed()) return Invocation{analyze, settings};
    if (generate_app->parsed()) return Invocation{generate, settings};
    if (devices_app->parsed()) return Invocation{DevicesCommand{}, settings};
    fmt::print(stderr, "{}", app.help());
    return kWrongUsage;
}

}  // namespace lowdim::cli
