#include "cli/console.hpp"
#include "cli/methods/method.hpp"
#include "cli/option_groups.hpp"
#include "cli/score.hpp"

namespace lowdim::cli {
namespace {

constexpr const char* kDataHelp =
    "CSV, .xlsx, Parquet, .npy, .npz, IDX, .fvecs, .mtx, SVMlight, .h5ad or 10x data, to be stacked; - is standard "
    "input";

CLI::Option* add_file(CLI::App& app, const std::string& name, std::optional<std::filesystem::path>& path,
                      const std::string& help) {
    return app.add_option(name, path, help)->type_name("FILE");
}

std::string in_any_format(std::string_view help) {
    return fmt::format("{}, as .csv, .tsv, .parquet, .npy, .h5ad or .mtx; - is CSV on standard output", help);
}

void add_scores(CLI::App& app, std::optional<std::filesystem::path>& path, ScoreStyle& style) {
    CLI::Option* output = add_file(app, "-o,--output", path, in_any_format("Write the data's scores"));
    app.add_flag("--unit-length", style.unit_length, "Scale each row of them to length 1, so that products are cosines")
        ->needs(output);
    app.add_flag("--float16", style.float16, "Write them in half precision, to .npy or .parquet")->needs(output);
}

void add_keep(CLI::App& app, std::optional<Index>& keep) {
    add_number<Index>(app, "-k,--keep", keep, "Use only the model's first components [all]");
}

void add_filled(CLI::App& app, std::optional<std::filesystem::path>& path) {
    add_file(app, "--filled", path, "Write the table with its gaps filled; it implies --missing fit");
}

void add_diagnostics(CLI::App& app, Diagnostics& wanted, bool with_pca) {
    add_file(app, "--errors", wanted.errors, "Write each row's squared reconstruction error");
    if (!with_pca) return;
    CLI::Option* outliers = add_file(app, "--outliers", wanted.outliers,
                                     "PCA: write each row's T² and Q, their limits, and the columns behind an excess");
    add_number<double>(app, "--confidence", wanted.limits.confidence, "Of those limits")->needs(outliers);
    add_file(app, "--row-shares", wanted.row_shares,
             "PCA: write each row's contribution to each component, and its cos²");
    add_filled(app, wanted.filled);
}

void add_matrices(CLI::App& app, MatrixFiles& wanted, bool with_pca) {
    add_file(app, "--components", wanted.components, "Write the model's matrix, a component per row, or its embedding");
    if (with_pca)
        add_file(app, "--loadings", wanted.loadings,
                 "PCA: write each column's loadings, correlations, contributions and cos²");
}

CLI::App* add_analyze(CLI::App& parent, AnalyzeCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand(
        "analyze",
        "Find a data set's intrinsic dimension, from its spectrum, by growing a network, and from its neighbours");
    app.add_option("DATA", command.input.files, kDataHelp + std::string(" [a generated example of rank 5]"))
        ->type_name("");
    add_filled(app, command.filled);
    add_network(app, command.network);
    add_steps(app, command.input.steps);
    add_report(app, command.report);
    add_reading(app, command.input);
    add_settings(app, settings);
    app.footer(
        "Examples:\n"
        "  lowdim analyze\n"
        "  lowdim analyze isolet.data.gz --label last --max-nodes 64 --report isolet.html\n"
        "  lowdim analyze data.npy --split 70/15/15 --device cuda --json");
    return &app;
}

void add_data(CLI::App& app, std::vector<std::filesystem::path>& files) {
    app.add_option("DATA", files, kDataHelp)->type_name("")->required();
}

void add_model(CLI::App& app, std::filesystem::path& model) {
    app.add_option("MODEL", model, "A file that 'lowdim fit -m' wrote")->type_name("")->required();
}

CLI::App* add_fit(CLI::App& parent, FitCommand& command, Settings& settings) {
    CLI::App& methods = *parent.add_subcommand("fit", "Fit a model, and save it or its scores")->require_subcommand(1);
    for (const std::shared_ptr<Method>& method : all_methods()) {
        CLI::App& app = *methods.add_subcommand(method->names.kind, method->names.help);
        app.preparse_callback([&command, method](std::size_t) { command.method = method; });
        add_data(app, command.input.files);
        app.add_option("-m,--model", command.model, "Save the model, in the safetensors format")->type_name("FILE");
        add_scores(app, command.scores, command.style);
        const bool is_pca = method->names.kind == std::string_view("pca");
        if (!method->holds_scores()) add_diagnostics(app, command.diagnostics, is_pca);
        if (method->names.scores != nullptr) add_matrices(app, command.matrices, is_pca);
        method->add_options(app);
        add_steps(app, command.input.steps);
        add_report(app, command.report);
        add_reading(app, command.input);
        add_settings(app, settings);
    }
    methods.footer(
        "Examples:\n"
        "  lowdim fit pca data.csv --scale --variance 0.95 -m pca.safetensors -o scores.csv\n"
        "  lowdim fit pca lab.xlsx --scale -k 3 --missing fit --outliers rows.csv --report lab.html\n"
        "  lowdim fit pca images.npy -k 50 --whiten -o scores.npy\n"
        "  lowdim fit pca cells.h5ad --normalize 10000 --log1p --top-variable 2000 -k 50 -o pcs.h5ad\n"
        "  lowdim fit svd words.mtx --tfidf -k 100 -o topics.npy\n"
        "  lowdim fit svd vectors.npy --recall 0.95 --metric dot -m svd.safetensors\n"
        "  lowdim fit network data.csv --label class -m network.safetensors\n"
        "  lowdim fit sparse wide.npy --eps 0.2 -o scores.npy\n"
        "  lowdim fit lle roll.csv -k 2 --neighbors 12 -o flat.csv\n"
        "  lowdim fit umap images.gz --labels labels.gz --report picture.html");
    return &methods;
}

CLI::App* add_transform(CLI::App& parent, MapCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand("transform", "Turn data into a saved model's scores");
    add_model(app, command.model);
    add_data(app, command.input.files);
    add_scores(app, command.output, command.style);
    add_keep(app, command.keep);
    add_diagnostics(app, command.diagnostics, true);
    add_reading(app, command.input);
    add_settings(app, settings);
    app.footer("Example:\n  lowdim transform pca.safetensors new.csv -o scores.csv");
    return &app;
}

CLI::App* add_inverse(CLI::App& parent, MapCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand("inverse", "Turn a saved model's scores back into data");
    app.preparse_callback([&command](std::size_t) { command.inverse = true; });
    add_model(app, command.model);
    app.add_option("SCORES", command.input.files, "Files of scores, to be stacked")->type_name("")->required();
    add_file(app, "-o,--output", command.output, in_any_format("Write the data"))->required();
    add_keep(app, command.keep);
    add_reading(app, command.input);
    add_settings(app, settings);
    app.footer("Example:\n  lowdim inverse pca.safetensors scores.csv -o restored.csv");
    return &app;
}

CLI::App* add_score(CLI::App& parent, ScoreCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand("score", "Measure how well a saved model keeps each row's neighbours");
    add_model(app, command.model);
    add_data(app, command.input.files);
    add_keep(app, command.keep);
    add_scoring(app, command.options, "a UMAP's own, or euclidean");
    add_reading(app, command.input);
    add_settings(app, settings);
    app.footer("Example:\n  lowdim score svd.safetensors vectors.npy --metric cosine -k 128");
    return &app;
}

CLI::App* add_info(CLI::App& parent, InfoCommand& command, Settings& settings) {
    CLI::App& app = *parent.add_subcommand("info", "Describe a saved model");
    add_model(app, command.model);
    add_matrices(app, command.matrices, true);
    add_settings(app, settings);
    return &app;
}

CLI::App& add_generate(CLI::App& parent) {
    CLI::App& kinds = *parent.add_subcommand("generate", "Write example data")->require_subcommand(1);
    kinds.footer(
        "Examples:\n"
        "  lowdim generate low-rank --rows 5000 --rank 3 -o data.csv\n"
        "  lowdim generate swiss-roll --noise 0.2 -o roll.csv --positions along.csv");
    return kinds;
}

template <class Command>
CLI::App& add_generated(CLI::App& kinds, const char* name, const char* help, Command& command) {
    CLI::App& app = *kinds.add_subcommand(name, help);
    app.add_option("-o,--output", command.output, in_any_format("Write the rows"))->type_name("FILE")->required();
    add_number<Index>(app, "--rows", command.data.rows, "Rows");
    return app;
}

CLI::App* add_low_rank(CLI::App& kinds, LowRankCommand& command, Settings& settings) {
    CLI::App& app = add_generated(
        kinds, "low-rank", "A few factors, mixed into columns of different scales and offsets, plus noise", command);
    add_number<Index>(app, "--columns", command.data.columns, "Columns");
    add_number<Index>(app, "--rank", command.rank, "Factors [5, or the columns if those are fewer]");
    add_number<double>(app, "--noise", command.data.noise, "The noise's deviation, as a share of each column's");
    add_dtype(app, command.dtype, "Precision [f32]");
    add_settings(app, settings);
    return &app;
}

CLI::App* add_swiss_roll(CLI::App& kinds, SwissRollCommand& command, Settings& settings) {
    CLI::App& app = add_generated(kinds, "swiss-roll", "A sheet, rolled up in three dimensions", command);
    add_number<double>(app, "--noise", command.data.noise, "The noise's deviation; the roll's turns are 6.3 apart");
    app.add_option("--positions", command.positions, "Also write each point's position along the roll")
        ->type_name("FILE");
    add_dtype(app, command.dtype, "Precision [f64]");
    add_settings(app, settings);
    return &app;
}

std::string describe_failure(const CLI::App* app, const CLI::Error& error) {
    std::string cause = error.what();
    for (const CLI::App* command : app->get_subcommands()) {
        std::vector<std::string> kinds;
        for (const CLI::App* kind : command->get_subcommands({})) kinds.push_back(kind->get_name());
        if (kinds.empty() || !command->get_subcommands().empty()) continue;
        cause = fmt::format("'{}' must be followed by a subcommand: {}", command->get_name(), fmt::join(kinds, ", "));
    }
    return fmt::format("error: {}\nRun with --help to see the options.\n", cause);
}

}  // namespace

std::variant<Invocation, int> parse_command_line(int count, const char* const* arguments, const std::string& program) {
    CLI::App app("lowdim finds how many dimensions a data set really has, and reduces it to them, on the CPU or a GPU.",
                 program);
    app.set_version_flag("--version", fmt::format("lowdim {}", version()), "Print the version and exit");
    app.footer("'lowdim COMMAND --help' lists a command's options. 'lowdim analyze' runs an example.");
    if (program != "lowdim") {
        app.footer(
            "Among ranks there are only analyze, fit zscale|pca|svd|network, transform and inverse, all on files, and "
            "with "
            "no\n--report or sgd. 'lowdim-mpi COMMAND --help' lists a command's options.");
    }
    app.require_subcommand(0, 1);
    app.failure_message(describe_failure);

    Settings settings;
    settings.command_line = fmt::format("lowdim {}", fmt::join(arguments + std::min(count, 1), arguments + count, " "));
    AnalyzeCommand analyze;
    FitCommand fit;
    MapCommand map;
    ScoreCommand score;
    InfoCommand info;
    LowRankCommand low_rank;
    SwissRollCommand swiss_roll;
    const CLI::App* analyze_app = add_analyze(app, analyze, settings);
    const CLI::App* fit_app = add_fit(app, fit, settings);
    const CLI::App* transform_app = add_transform(app, map, settings);
    const CLI::App* inverse_app = add_inverse(app, map, settings);
    const CLI::App* score_app = add_score(app, score, settings);
    const CLI::App* info_app = add_info(app, info, settings);
    CLI::App& generate_app = add_generate(app);
    const CLI::App* low_rank_app = add_low_rank(generate_app, low_rank, settings);
    const CLI::App* swiss_roll_app = add_swiss_roll(generate_app, swiss_roll, settings);
    CLI::App* devices_app = app.add_subcommand("devices", "List the devices that lowdim can use");
    add_settings(*devices_app, settings);
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        std::ostringstream complaint;
        const int status = app.exit(error, std::cout, complaint);
        print_to_stderr(complaint.str());
        return status == 0 ? 0 : kWrongUsage;
    }

    if (analyze_app->parsed()) {
        analyze.reading = reading_words(*analyze_app);
        return Invocation{analyze, settings};
    }
    if (fit_app->parsed()) return Invocation{fit, settings};
    if (transform_app->parsed() || inverse_app->parsed()) return Invocation{map, settings};
    if (score_app->parsed()) return Invocation{score, settings};
    if (info_app->parsed()) return Invocation{info, settings};
    if (low_rank_app->parsed()) return Invocation{low_rank, settings};
    if (swiss_roll_app->parsed()) return Invocation{swiss_roll, settings};
    if (devices_app->parsed()) return Invocation{DevicesCommand{}, settings};
    print_to_stderr(app.help());
    return kWrongUsage;
}

}  // namespace lowdim::cli
